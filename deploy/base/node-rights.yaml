# Made by deploy/render from chart/templates/node-rights.yaml. Edit that, and render again.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: truestatus-node
  namespace: "truestatus"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: truestatus-node
rules:
- {apiGroups: [""], resources: [nodes/pods, nodes/metrics], verbs: [get]}
# To check its callers as the kubelet does. A review stores nothing.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: truestatus-node
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: truestatus-node}
subjects:
- {kind: ServiceAccount, name: truestatus-node, namespace: "truestatus"}
