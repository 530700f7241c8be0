# Made by deploy/render from chart/templates/monitor.yaml. Edit that, and render again.
apiVersion: v1
kind: Service
metadata:
  name: truestatus-monitor
  namespace: "truestatus"
  labels:
    app.kubernetes.io/name: truestatus
    app.kubernetes.io/instance: "truestatus"
    app.kubernetes.io/component: monitor
spec:
  selector:
    app.kubernetes.io/name: truestatus
    app.kubernetes.io/instance: "truestatus"
    app.kubernetes.io/component: monitor
  ports:
  - {name: http, port: 9770, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: truestatus-monitor
  namespace: "truestatus"
  labels:
    app.kubernetes.io/name: truestatus
    app.kubernetes.io/instance: "truestatus"
    app.kubernetes.io/component: monitor
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: truestatus
      app.kubernetes.io/instance: "truestatus"
      app.kubernetes.io/component: monitor
  template:
    metadata:
      labels:
        app.kubernetes.io/name: truestatus
        app.kubernetes.io/instance: "truestatus"
        app.kubernetes.io/component: monitor
    spec:
      serviceAccountName: truestatus-monitor
      securityContext:
        runAsNonRoot: true
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: truestatus
            app.kubernetes.io/instance: "truestatus"
            app.kubernetes.io/component: monitor
      containers:
      - name: monitor
        image: localhost/truestatus:0.2.0
        imagePullPolicy: IfNotPresent
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        args:
        - monitor
        - --all-namespaces
        - --listen=:9770
        - --lease=truestatus/truestatus-monitor
        - --events=true
        ports:
        - {name: http, containerPort: 9770}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 20m
            memory: 64Mi
