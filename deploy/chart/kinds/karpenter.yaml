# From pkg/controllers/nodepool/counter/controller.go and pkg/controllers/state/cluster.go. It counts
# launched NodeClaims and labelled nodes, less those that it has marked, in memory, for disruption.
apiVersion: karpenter.sh/v1
kind: NodePool
plural: nodepools
scope: Cluster
controller: Karpenter controller
children:
  nodeClaims:
    apiVersion: karpenter.sh/v1
    kind: NodeClaim
    plural: nodeclaims
    scope: Cluster
    label: karpenter.sh/nodepool
  nodes: {kind: Node, label: karpenter.sh/nodepool}
# Older releases show no sign of that mark, and hold it for up to ten minutes.
delay: 10m
counts:
  # Older releases lack one or both of these fields.
  status.resources.nodes:
  - of: nodeClaims
    when: status.resources.nodes
    where:
    - not deleting
    - child.status.conditions[Launched].status == "True"
    - child.status.conditions[DisruptionReason].status != "True"
    - child.status.conditions[InstanceTerminating].status != "True"
  - {of: nodeClaims, when: status.resources.nodes, where: not deleting}
  - {of: nodes, when: status.resources.nodes, where: not deleting}
  status.nodes:
  - of: nodeClaims
    when: status.nodes
    where:
    - not deleting
    - child.status.conditions[Launched].status == "True"
    - child.status.conditions[DisruptionReason].status != "True"
    - child.status.conditions[InstanceTerminating].status != "True"
  - {of: nodeClaims, when: status.nodes, where: not deleting}
  - {of: nodes, when: status.nodes, where: not deleting}
done:
- status.conditions[Ready].status == "True"
- status.conditions[Ready].observedGeneration == metadata.generation or not status.conditions[Ready].observedGeneration
- status.nodes >= spec.replicas
failed: status.conditions[ValidationSucceeded].status == "False"
