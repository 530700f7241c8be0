{{- if include "truestatus.nodeEnabled" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-node
  namespace: {{ quote .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-node
rules:
- {apiGroups: [""], resources: [nodes/pods, nodes/metrics], verbs: [get]}
{{- if .Values.node.grantNodesProxy }}
- {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
{{- end }}
# To check its callers as the kubelet does. A review stores nothing.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
{{ include "truestatus.binding" (list . "node" "node") }}
{{- end }}
