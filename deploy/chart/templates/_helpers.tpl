{{/* These two take a list: the root context, and the component. */}}
{{- define "truestatus.labels" -}}
app.kubernetes.io/name: truestatus
app.kubernetes.io/instance: {{ quote (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Binds the ClusterRole of the name that is second in the list to the component's account. */}}
{{- define "truestatus.binding" -}}
{{- $release := (first .).Release -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $release.Name }}-{{ index . 1 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $release.Name }}-{{ index . 1 }}}
subjects:
- {kind: ServiceAccount, name: {{ $release.Name }}-{{ last . }}, namespace: {{ quote $release.Namespace }}}
{{- end }}

{{/* Gives "true" or nothing. */}}
{{- define "truestatus.nodeEnabled" -}}
{{- if eq (toString .Values.node.enabled) "auto" }}
  {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}true{{ end }}
{{- else if .Values.node.enabled }}true{{ end }}
{{- end }}

{{/* The metadata of what goes with the monitor. Takes a list: the root context, and more labels. */}}
{{- define "truestatus.monitorMetadata" -}}
name: {{ (first .).Release.Name }}-monitor
namespace: {{ quote (first .).Release.Namespace }}
{{- $labels := include "truestatus.labels" (list (first .) "monitor") | fromYaml }}
{{- range $name, $value := last . }}{{ $_ := set $labels $name (toString $value) }}{{ end }}
labels: {{- toYaml $labels | nindent 2 }}
{{- end }}

{{- define "truestatus.container" -}}
image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "truestatus.env" -}}
{{- range $name, $value := .Values.env }}
- {name: {{ $name }}, value: {{ $value | quote }}}
{{- end }}
{{- end }}

{{/* Takes a list: the root context, and the component's values. */}}
{{- define "truestatus.placement" -}}
nodeSelector:
  {{- merge (deepCopy (last .).nodeSelector) (dict "kubernetes.io/os" "linux") | toYaml | nindent 2 }}
{{- with (last .).tolerations }}
tolerations:
{{ toYaml . }}
{{- end }}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
- name: {{ . }}
{{- end }}
{{- end }}
{{- end }}
