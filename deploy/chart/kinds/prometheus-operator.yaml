# From pkg/prometheus/operator.go and pkg/operator/statefulset_reporter.go. A paused one is still
# counted. Neither is nudged, since their annotations are copied to the StatefulSets.
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
plural: prometheuses
shortNames: [prom]
controller: Prometheus operator
children:
  statefulSets:
    kind: StatefulSet
    where:
    - not deleting
    # A shard that is retained after a scale-down is not counted.
    - >-
      child.metadata.labels[operator.prometheus.io/shard] == 0
      or child.metadata.labels[operator.prometheus.io/shard] < spec.shards
  pods: {kind: Pod, of: statefulSets}
observedGeneration: status.conditions[Reconciled].observedGeneration
# It watches no pods. What the StatefulSet's status does not show is polled for once a minute.
delay: 1m
counts:
  status.replicas: {of: pods}
  status.availableReplicas: {of: pods, where: [ready, child.status.phase == "Running"]}
  status.unavailableReplicas: {of: pods, where: not ready or child.status.phase != "Running"}
  status.updatedReplicas:
    of: pods
    where: child.metadata.labels[controller-revision-hash] == statefulSets.status.updateRevision
conditions:
- says:
  - status.conditions[Available].status == "True"
  - status.conditions[Available].observedGeneration == metadata.generation
  onlyIf: status.availableReplicas >= spec.replicas
done:
- status.conditions[Reconciled].status == "True"
- status.conditions[Available].status == "True"
- status.availableReplicas >= spec.replicas
- status.availableReplicas == status.replicas
- status.updatedReplicas == status.replicas
failed: status.conditions[Reconciled].status == "False"
---
# From pkg/alertmanager/operator.go and pkg/operator/statefulset_reporter.go.
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
plural: alertmanagers
shortNames: [am]
controller: Prometheus operator
children:
  statefulSets: {kind: StatefulSet}
  pods: {kind: Pod, of: statefulSets}
observedGeneration: status.conditions[Reconciled].observedGeneration
# It watches no pods. What the StatefulSet's status does not show is polled for once a minute.
delay: 1m
counts:
  status.replicas: {of: pods}
  status.availableReplicas: {of: pods, where: [ready, child.status.phase == "Running"]}
  status.unavailableReplicas: {of: pods, where: not ready or child.status.phase != "Running"}
  status.updatedReplicas:
    of: pods
    where: child.metadata.labels[controller-revision-hash] == statefulSets.status.updateRevision
conditions:
- says:
  - status.conditions[Available].status == "True"
  - status.conditions[Available].observedGeneration == metadata.generation
  onlyIf: status.availableReplicas >= spec.replicas
done:
- status.conditions[Reconciled].status == "True"
- status.conditions[Available].status == "True"
- status.availableReplicas >= spec.replicas
- status.availableReplicas == status.replicas
- status.updatedReplicas == status.replicas
failed: status.conditions[Reconciled].status == "False"
