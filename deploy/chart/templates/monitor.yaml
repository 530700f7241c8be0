{{- if .Values.monitor.enabled }}
{{- $name := printf "%s-monitor" .Release.Name }}
{{- $labels := include "truestatus.labels" (list . "monitor") }}
{{- $kinds := (include "truestatus.kinds" . | fromJson).files }}
{{- with $kinds }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-kinds
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .Values.monitor.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      {{- with $kinds }}
      annotations:
        # Definitions are read once, so a change of them must restart the monitor.
        checksum/kinds: {{ toJson . | sha256sum }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext:
        runAsNonRoot: true
        {{- range $id, $value := pick .Values.monitor "runAsUser" "runAsGroup" }}
        {{- if toString $value | regexMatch "^[0-9]" }}
        {{ $id }}: {{ int64 $value }}
        {{- end }}
        {{- end }}
      {{- include "truestatus.placement" (list . .Values.monitor) | nindent 6 }}
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- $labels | nindent 12 }}
      containers:
      - name: monitor
        {{- include "truestatus.container" . | nindent 8 }}
        args:
        - monitor
        - --all-namespaces
        - --listen=:9770
        - --lease={{ .Release.Namespace }}/{{ $name }}
        - --events={{ .Values.monitor.events }}
        {{- if .Values.monitor.repair }}
        - --repair
        {{- end }}
        {{- if .Values.monitor.publicReport }}
        - --public-report
        {{- end }}
        {{- if $kinds }}
        - --kinds=/etc/truestatus/kinds
        {{- end }}
        {{- range .Values.monitor.extraArgs }}
        - {{ quote . }}
        {{- end }}
        {{- if .Values.env }}
        env: {{- include "truestatus.env" . | trim | nindent 8 }}
        {{- end }}
        ports:
        - {name: http, containerPort: 9770}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 3
          timeoutSeconds: 3
        resources: {{- toYaml .Values.monitor.resources | nindent 10 }}
      {{- if $kinds }}
        volumeMounts:
        - {name: kinds, mountPath: /etc/truestatus/kinds, readOnly: true}
      volumes:
      - {name: kinds, configMap: {name: {{ .Release.Name }}-kinds}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
  - {name: http, port: 9770, targetPort: http}
{{- end }}
