# Made by deploy/render from chart/templates/node.yaml. Edit that, and render again.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: truestatus-node
  namespace: "truestatus"
  labels:
    app.kubernetes.io/name: truestatus
    app.kubernetes.io/instance: "truestatus"
    app.kubernetes.io/component: node
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: truestatus
      app.kubernetes.io/instance: "truestatus"
      app.kubernetes.io/component: node
  template:
    metadata:
      labels:
        app.kubernetes.io/name: truestatus
        app.kubernetes.io/instance: "truestatus"
        app.kubernetes.io/component: node
      annotations:
        truestatus/evidence-account: truestatus-evidence
    spec:
      serviceAccountName: truestatus-node
      # It probes pods from where the kubelet does, which no NetworkPolicy shuts out.
      hostNetwork: true
      securityContext:
        runAsUser: 0
        runAsGroup: 0
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      containers:
      - name: node
        image: localhost/truestatus:0.2.0
        imagePullPolicy: IfNotPresent
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        args:
        - node
        - --node-name=$(NODE_NAME)
        - --cri=/run/containerd/containerd.sock
        - --kubelet=https://$(HOST_IP):10250
        - --kubelet-insecure-tls=false
        - --listen=:10270
        - --tls-self-signed
        - --client-ca-file=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt
        - --listen=unix:/run/truestatus/node.sock
        - --spec-cache=/var/cache/truestatus/specs.json
        env:
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: HOST_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
        ports:
        - {name: https, containerPort: 10270}
        livenessProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits:
            memory: 128Mi
          requests:
            cpu: 10m
            memory: 24Mi
        volumeMounts:
        - {name: runtime, mountPath: /run/containerd, readOnly: true}
        - {name: specs, mountPath: /var/cache/truestatus}
        - {name: socket, mountPath: /run/truestatus}
      volumes:
      # The folder, since a mount of the socket itself goes dead when the runtime restarts.
      - name: runtime
        hostPath: {path: /run/containerd, type: Directory}
      # Specs hold secrets. Here they outlive a restart of the container, but not the pod.
      - name: specs
        emptyDir: {medium: Memory}
      - name: socket
        hostPath: {path: /run/truestatus, type: DirectoryOrCreate}
