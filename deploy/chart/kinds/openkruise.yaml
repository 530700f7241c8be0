# From pkg/controller/cloneset/cloneset_status.go and core/cloneset_core.go.
apiVersion: apps.kruise.io/v1beta1
kind: CloneSet
plural: clonesets
shortNames: [clone]
controller: OpenKruise manager
children:
  pods: {kind: Pod, where: active}
minReadySeconds: spec.minReadySeconds
counts:
  status.replicas: {of: pods}
  status.readyReplicas:
    of: pods
    where:
    - ready
    - child.status.phase == "Running"
    - child.status.conditions[InPlaceUpdateReady].status != "False"
  status.availableReplicas:
  - of: pods
    where:
    - available
    - child.status.phase == "Running"
    - child.status.conditions[InPlaceUpdateReady].status != "False"
    - >-
      not child.metadata.labels[lifecycle.apps.kruise.io/state]
      or child.metadata.labels[lifecycle.apps.kruise.io/state] == "Normal"
  # Its timer runs from the last sync, so the count may trail by a whole minReadySeconds.
  - {of: pods, where: "false", when: spec.minReadySeconds}
  status.updatedReplicas:
  - of: pods
    where: child.metadata.labels[controller-revision-hash] == status.updateRevision
  # With CloneSetShortHash the label is only the end of the revision's name, so any pod may count.
  - of: pods
    where: >-
      child.metadata.labels[controller-revision-hash] == status.updateRevision
      or child.metadata.labels[controller-revision-hash] == child.metadata.labels[pod-template-hash]
      or not child.metadata.labels[pod-template-hash]
done:
- status.replicas == spec.replicas
- status.availableReplicas >= spec.replicas
- status.updatedReplicas >= status.expectedUpdatedReplicas
# Older releases have no expectedUpdatedReplicas. The partition moved with v1beta1.
- >-
  status.updatedReplicas >= spec.replicas
  or spec.updateStrategy.partition or spec.updateStrategy.rollingUpdate.partition
failed: status.conditions[Progressing].reason == "ProgressDeadlineExceeded"
---
# From pkg/controller/statefulset/stateful_set_control.go and stateful_set_utils.go.
apiVersion: apps.kruise.io/v1beta1
kind: StatefulSet
plural: statefulsets
shortNames: [asts]
controller: OpenKruise manager
children:
  pods: {kind: Pod}
minReadySeconds: spec.updateStrategy.rollingUpdate.minReadySeconds
counts:
  status.replicas: {of: pods}
  status.readyReplicas: {of: pods, where: [ready, child.status.phase == "Running"]}
  status.availableReplicas:
  - of: pods
    where:
    - available
    - child.status.phase == "Running"
    - >-
      not child.metadata.labels[lifecycle.apps.kruise.io/state]
      or child.metadata.labels[lifecycle.apps.kruise.io/state] == "Normal"
  # Older releases ignore the lifecycle state.
  - {of: pods, where: [available, child.status.phase == "Running"]}
  # Not every path of a sync sets a timer for minReadySeconds, so the count may trail.
  - {of: pods, where: "false", when: spec.updateStrategy.rollingUpdate.minReadySeconds}
  status.updatedReplicas:
    of: pods
    where:
    - not deleting
    - child.metadata.labels[controller-revision-hash] == status.updateRevision
done:
- status.replicas == spec.replicas
- status.availableReplicas >= spec.replicas
- status.updatedReplicas >= spec.replicas or spec.updateStrategy.type == "OnDelete"
---
# From pkg/controller/daemonset/daemonset_controller.go. It counts the oldest pod of each node that
# should run one. So with a surge, or a pod where none belongs, the pods give only an upper bound.
apiVersion: apps.kruise.io/v1beta1
kind: DaemonSet
plural: daemonsets
shortNames: [daemon, ads]
controller: OpenKruise manager
children:
  pods: {kind: Pod}
minReadySeconds: spec.minReadySeconds
# The pod of a deleted node counts no more, and takes a minute to be collected.
delay: 90s
counts:
  status.currentNumberScheduled:
  - {of: pods}
  - {of: pods, where: active}
  - of: pods
    where: "false"
    when: status.numberMisscheduled or spec.updateStrategy.rollingUpdate.maxSurge
  status.numberReady:
  - {of: pods, where: ready}
  - {of: pods, where: [active, ready]}
  - of: pods
    where: "false"
    when: status.numberMisscheduled or spec.updateStrategy.rollingUpdate.maxSurge
  status.numberAvailable:
  - {of: pods, where: available}
  - of: pods
    where:
    - active
    - available
    - child.status.conditions[InPlaceUpdateReady].status != "False"
  - of: pods
    where: "false"
    when: >-
      status.numberMisscheduled or spec.updateStrategy.rollingUpdate.maxSurge
      or spec.minReadySeconds
done:
- status.numberAvailable >= status.desiredNumberScheduled
- >-
  status.updatedNumberScheduled >= status.desiredNumberScheduled
  or spec.updateStrategy.type == "OnDelete"
