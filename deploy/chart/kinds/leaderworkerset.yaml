# From pkg/controllers/leaderworkerset_controller.go. It counts groups: a leader pod, and the
# StatefulSet of workers that is named after it.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
plural: leaderworkersets
shortNames: [lws]
controller: LeaderWorkerSet controller
children:
  leaderSet: {kind: StatefulSet}
  leaders: {kind: Pod, of: leaderSet}
  workers: {kind: StatefulSet, label: leaderworkerset.sigs.k8s.io/name}
  unreadyWorkers:
    kind: StatefulSet
    label: leaderworkerset.sigs.k8s.io/name
    where: child.status.availableReplicas < child.spec.replicas
counts:
  status.replicas: {of: leaderSet, sum: child.status.replicas}
  status.readyReplicas:
  - of: leaders
    when: spec.leaderWorkerTemplate.size <= 1
    where: [ready, child.status.phase == "Running"]
  - of: leaders
    when: spec.leaderWorkerTemplate.size > 1
    where:
    - ready
    - child.status.phase == "Running"
    - workers.metadata.name
    - workers.status.currentRevision == workers.status.updateRevision
    - workers.status.availableReplicas == workers.spec.replicas
  # Up to 0.8 the workers need only exist.
  - of: leaders
    when: spec.leaderWorkerTemplate.size > 1
    where:
    - ready
    - child.status.phase == "Running"
    - workers.metadata.name
    - workers.status.currentRevision == workers.status.updateRevision
    - workers.status.replicas == workers.spec.replicas
  status.updatedReplicas:
    of: leaders
    where:
    - >-
      child.metadata.labels[leaderworkerset.sigs.k8s.io/template-revision-hash]
      == leaderSet.metadata.labels[leaderworkerset.sigs.k8s.io/template-revision-hash]
    - >-
      spec.leaderWorkerTemplate.size <= 1
      or workers.metadata.labels[leaderworkerset.sigs.k8s.io/template-revision-hash]
      == leaderSet.metadata.labels[leaderworkerset.sigs.k8s.io/template-revision-hash]
conditions:
- says: status.conditions[Available].status == "True"
  onlyIf: status.readyReplicas >= spec.replicas
done:
- status.conditions[Available].status == "True"
- status.readyReplicas >= spec.replicas
- len(unreadyWorkers) == 0
- >-
  spec.rolloutStrategy.rollingUpdateConfiguration.partition
  or status.updatedReplicas == status.replicas
