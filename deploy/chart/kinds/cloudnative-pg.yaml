# From internal/controller/cluster_controller.go and pkg/reconciler/persistentvolumeclaim/status.go.
# status.instances is left out: it counts the distinct serials in the annotations of claims.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
plural: clusters
controller: CloudNativePG operator
children:
  pods: {kind: Pod}
unless: metadata.annotations[cnpg.io/reconciliationLoop] == "disabled"
# A sync asks each instance over HTTP, and waits for those that do not answer.
delay: 2m
counts:
  status.readyInstances:
    of: pods
    where: [active, ready, child.status.phase != "Pending"]
    # In these phases a sync stops before it counts, and says so.
    when:
    - status.phase != "Cluster cannot proceed to reconciliation due to an unknown plugin being required"
    - status.phase != "Cluster cannot proceed to reconciliation due to an error while interacting with plugins"
    - status.phase != "Cluster has incomplete or invalid image catalog"
    - status.phase != "Unable to create required cluster objects"
    - status.phase != "Invalid cluster definition"
conditions:
# The phase stays healthy while a replica is away, and through hibernation and fencing.
- says:
  - status.phase == "Cluster in healthy state"
  - metadata.annotations[cnpg.io/hibernation] != "on"
  - not metadata.annotations[cnpg.io/fencedInstances]
  onlyIf: status.readyInstances > 0
done:
- status.phase == "Cluster in healthy state"
- status.readyInstances == spec.instances
failed: >-
  status.phase == "Cluster is unrecoverable and needs manual intervention"
  or status.phase == "Invalid cluster definition"
