# Made by deploy/render from chart/templates/evidence-rights.yaml. Edit that, and render again.
# No pod runs as this account. `check --nodes` shows the agents a short-lived token of it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: truestatus-evidence
  namespace: "truestatus"
automountServiceAccountToken: false
---
# Only the agents know this subresource, so it opens nothing in the API server or a kubelet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: truestatus-evidence
rules:
- {apiGroups: [""], resources: [nodes/evidence], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: truestatus-evidence
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: truestatus-evidence}
subjects:
- {kind: ServiceAccount, name: truestatus-evidence, namespace: "truestatus"}
---
# Bind this to those who run `check --nodes`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: truestatus-ask-agents
  namespace: "truestatus"
rules:
- {apiGroups: [""], resources: [pods/proxy], verbs: [get]}
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [truestatus-evidence]
  verbs: [create]
