{{- if include "truestatus.nodeEnabled" . }}
{{- $labels := include "truestatus.labels" (list . "node") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}-node
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        truestatus/evidence-account: {{ .Release.Name }}-evidence
    spec:
      serviceAccountName: {{ .Release.Name }}-node
      # It probes pods from where the kubelet does, which no NetworkPolicy shuts out.
      hostNetwork: true
      securityContext:
        runAsUser: {{ .Values.node.runAsUser | int64 }}
        runAsGroup: {{ .Values.node.runAsGroup | int64 }}
        {{- with .Values.node.seLinuxType }}
        seLinuxOptions: {type: {{ quote . }}}
        {{- end }}
      {{- include "truestatus.placement" (list . .Values.node) | nindent 6 }}
      containers:
      - name: node
        {{- include "truestatus.container" . | nindent 8 }}
        args:
        - node
        - --node-name=$(NODE_NAME)
        - --cri={{ .Values.node.runtimeSocket }}
        - --kubelet=https://$(HOST_IP):10250
        - --kubelet-insecure-tls={{ .Values.node.kubeletInsecureTLS }}
        - --listen=:10270
        - --tls-self-signed
        - --client-ca-file=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt
        {{- if not .Values.node.runAsUser }}
        - --listen=unix:/run/truestatus/node.sock
        {{- end }}
        - --spec-cache=/var/cache/truestatus/specs.json
        {{- range .Values.node.extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: HOST_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
        {{- with include "truestatus.env" . | trim }}{{ nindent 8 . }}{{ end }}
        ports:
        - {name: https, containerPort: 10270}
        livenessProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          periodSeconds: 3
          timeoutSeconds: 3
        resources: {{- toYaml .Values.node.resources | nindent 10 }}
        volumeMounts:
        - {name: runtime, mountPath: {{ dir .Values.node.runtimeSocket }}, readOnly: true}
        - {name: specs, mountPath: /var/cache/truestatus}
        {{- if not .Values.node.runAsUser }}
        - {name: socket, mountPath: /run/truestatus}
        {{- end }}
      volumes:
      # The folder, since a mount of the socket itself goes dead when the runtime restarts.
      - name: runtime
        hostPath: {path: {{ dir .Values.node.runtimeSocket }}, type: Directory}
      # Specs hold secrets. Here they outlive a restart of the container, but not the pod.
      - name: specs
        emptyDir: {medium: Memory}
      {{- if not .Values.node.runAsUser }}
      - name: socket
        hostPath: {path: /run/truestatus, type: DirectoryOrCreate}
      {{- end }}
{{- end }}
