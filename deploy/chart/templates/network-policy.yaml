{{- if and .Values.monitor.enabled (.Values.networkPolicy).enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "truestatus.monitorMetadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "truestatus.labels" (list . "monitor") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* The defaults are here, since `helm upgrade --reuse-values` takes none from values.yaml. */}}
  {{- $from := .Values.networkPolicy.from }}
  {{- if kindIs "invalid" $from }}
    {{- $from = list }}
    {{- range list "monitoring" "openshift-user-workload-monitoring" }}
      {{- $from = append $from (dict "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .))) }}
    {{- end }}
  {{- end }}
  {{- /* A rule with an empty `from` would let everyone in. */}}
  {{- with $from }}
  ingress:
  - ports: [{port: 9770}]
    from: {{- toYaml . | nindent 4 }}
  {{- end }}
  egress:
  {{- with .Values.networkPolicy.egress }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  - ports: [{port: 443}, {port: 6443}, {port: 8443}]
  - ports: [{port: 53}, {port: 53, protocol: UDP}]
  {{- end }}
{{- end }}
