apiVersion: v1
kind: Namespace
metadata:
  name: truestatus
  labels:
    # The node agent uses the host's network and the runtime's socket.
    pod-security.kubernetes.io/enforce: privileged
