{{- if and .Values.monitor.enabled (.Values.prometheusRule).enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "truestatus.monitorMetadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec: {{- .Files.Get "alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
