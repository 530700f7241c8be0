{{- if and .Values.monitor.enabled (.Values.serviceMonitor).enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "truestatus.monitorMetadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "truestatus.labels" (list . "monitor") | nindent 6 }}
  # The alerts expect the job "truestatus".
  jobLabel: app.kubernetes.io/name
  endpoints:
  - port: http
    # Else a finding's `namespace` would be overwritten with the monitor's.
    honorLabels: true
    {{- with .Values.serviceMonitor.interval }}
    interval: {{ . }}
    {{- end }}
{{- end }}
