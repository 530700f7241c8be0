{{- if and .Values.monitor.enabled .Values.monitor.repair }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-repair
rules:
- {apiGroups: [""], resources: [pods, services, endpoints, replicationcontrollers], verbs: [patch]}
- {apiGroups: [apps], resources: [replicasets, deployments, daemonsets, statefulsets], verbs: [patch]}
- {apiGroups: [batch], resources: [jobs], verbs: [patch]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [patch]}
{{- include "truestatus.kindRules" (list . "nudged" "patch") }}
---
{{ include "truestatus.binding" (list . "repair" "monitor") }}
{{- end }}
