# From pkg/apps/deploymentconfig/deploymentconfig_controller.go of openshift-controller-manager.
# status.updatedReplicas is left out: the latest ReplicationController is known by an annotation.
apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
plural: deploymentconfigs
shortNames: [dc]
controller: OpenShift controller manager
children:
  replicationControllers: {kind: ReplicationController}
# It stays behind for as long as a deployer pod runs.
observedGeneration: false
counts:
  # Before its first rollout, one with no trigger looks at no ReplicationController.
  status.replicas:
    {of: replicationControllers, sum: child.status.replicas, when: status.latestVersion}
  status.readyReplicas:
    {of: replicationControllers, sum: child.status.readyReplicas, when: status.latestVersion}
  status.availableReplicas:
    {of: replicationControllers, sum: child.status.availableReplicas, when: status.latestVersion}
conditions:
- says: status.conditions[Available].status == "True"
  onlyIf: status.availableReplicas > 0
done:
- status.observedGeneration >= metadata.generation
- status.conditions[Progressing].reason == "NewReplicationControllerAvailable"
- status.replicas == status.updatedReplicas
- status.availableReplicas >= spec.replicas or spec.test
failed:
- status.observedGeneration >= metadata.generation
- >-
  status.conditions[Progressing].reason == "ProgressDeadlineExceeded"
  or status.conditions[Progressing].reason == "RolloutCancelled"
# Any update queues a sync. Its triggers look only at the pod template and at images.
nudge: true
