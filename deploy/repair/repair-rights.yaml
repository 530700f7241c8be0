# Made by deploy/render from chart/templates/repair-rights.yaml. Edit that, and render again.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: truestatus-repair
rules:
- {apiGroups: [""], resources: [pods, services, endpoints, replicationcontrollers], verbs: [patch]}
- {apiGroups: [apps], resources: [replicasets, deployments, daemonsets, statefulsets], verbs: [patch]}
- {apiGroups: [batch], resources: [jobs], verbs: [patch]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [patch]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [patch]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: truestatus-repair
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: truestatus-repair}
subjects:
- {kind: ServiceAccount, name: truestatus-monitor, namespace: "truestatus"}
