{{- if include "truestatus.nodeEnabled" . }}
{{- $name := printf "%s-evidence" .Release.Name }}
# No pod runs as this account. `check --nodes` shows the agents a short-lived token of it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
automountServiceAccountToken: false
---
# Only the agents know this subresource, so it opens nothing in the API server or a kubelet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules:
- {apiGroups: [""], resources: [nodes/evidence], verbs: [get]}
---
{{ include "truestatus.binding" (list . "evidence" "evidence") }}
---
# Bind this to those who run `check --nodes`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-ask-agents
  namespace: {{ quote .Release.Namespace }}
rules:
- {apiGroups: [""], resources: [pods/proxy], verbs: [get]}
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [{{ $name }}]
  verbs: [create]
{{- end }}
