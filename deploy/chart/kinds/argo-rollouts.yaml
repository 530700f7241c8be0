# From rollout/sync.go, canary.go and bluegreen.go.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
plural: rollouts
shortNames: [ro]
controller: Argo Rollouts controller
children:
  replicaSets: {kind: ReplicaSet}
# With an invalid spec, the controller writes that condition and counts nothing.
unless: status.conditions[InvalidSpec].status == "True"
counts:
  status.replicas: {of: replicaSets, sum: child.status.replicas}
  status.updatedReplicas:
    of: replicaSets
    sum: child.status.replicas
    where: child.metadata.labels[rollouts-pod-template-hash] == status.currentPodHash
  # Blue-green takes these three from the active ReplicaSet, or from all if that one is gone.
  status.HPAReplicas:
  - {of: replicaSets, sum: child.status.replicas}
  - of: replicaSets
    sum: child.status.replicas
    when: status.blueGreen.activeSelector
    where: child.metadata.labels[rollouts-pod-template-hash] == status.blueGreen.activeSelector
  status.availableReplicas:
  - {of: replicaSets, sum: child.status.availableReplicas}
  - of: replicaSets
    sum: child.status.availableReplicas
    when: status.blueGreen.activeSelector
    where: child.metadata.labels[rollouts-pod-template-hash] == status.blueGreen.activeSelector
  # One that is scaled while paused by hand keeps this count until it is resumed.
  status.readyReplicas:
  - {of: replicaSets, sum: child.status.readyReplicas, when: not spec.paused}
  - of: replicaSets
    sum: child.status.readyReplicas
    when: [not spec.paused, status.blueGreen.activeSelector]
    where: child.metadata.labels[rollouts-pod-template-hash] == status.blueGreen.activeSelector
conditions:
- says: status.phase == "Healthy"
  onlyIf: status.availableReplicas >= status.updatedReplicas
# A timeout ends once the new revision is the stable one, and all of it is available.
- says:
  - status.conditions[Progressing].reason == "ProgressDeadlineExceeded"
  - status.stableRS == status.currentPodHash
  - status.currentStepIndex == len(spec.strategy.canary.steps)
  - not spec.strategy.blueGreen.activeService
  onlyIf: >-
    status.availableReplicas != spec.replicas or status.updatedReplicas != spec.replicas
    or status.replicas != spec.replicas
done:
- status.phase == "Healthy"
- status.updatedReplicas >= spec.replicas
- status.availableReplicas >= spec.replicas
- >-
  not spec.workloadRef.name
  or status.workloadObservedGeneration == metadata.annotations[rollout.argoproj.io/workload-generation]
failed: status.phase == "Degraded"
# Any update queues the same sync that runs every 15 minutes. The pod template's hash stays.
nudge: true
