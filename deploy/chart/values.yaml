image:
  # The name in the archive that `./dev package` makes. Push it to your registry, and name that.
  repository: localhost/truestatus
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# Variables for both containers, by name.
env: {}

monitor:
  enabled: true
  replicas: 2
  # Records an Event on an object when it turns wrong, and when it recovers. With this and `repair`
  # both off, the monitor has no right to write anything.
  events: true
  # Lets the leader nudge a controller by an annotation. It grants `patch` on pods and workloads.
  repair: false
  # Serves /report, with the names of objects in every namespace, to any pod that can reach the
  # monitor. Without it, only `kubectl port-forward` does.
  publicReport: false
  # Unset, the user is the image's 65532, or on OpenShift one of the namespace's. The runtime picks
  # the group, which may be 0.
  runAsUser: null
  runAsGroup: null
  extraArgs: []
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []

# The operators' kinds that the monitor judges; see docs/custom-kinds.md. It may read those that are
# on and their children, and with `monitor.repair` patch those whose definition has `nudge: true`.
kinds:
  # The files in kinds/. One whose operator is not installed costs nothing.
  shipped:
    argo-rollouts: true
    cloudnative-pg: true
    karpenter: true
    kuberay: true
    leaderworkerset: true
    openkruise: true
    openshift: true
    passive: true  # Only for `wait`. It needs no rights.
    prometheus-operator: true
    strimzi: true
  # Your own, each under a name: a definition, or the text of a file of them, as from
  # `--set-file kinds.own.fleet=fleet.yaml`. One for a shipped kind replaces that.
  own: {}

node:
  # true, false or auto. The agent needs the host's network and the runtime's socket, so auto leaves
  # it out on OpenShift, whose restricted-v2 allows neither.
  enabled: auto
  # For CRI-O: /run/crio/crio.sock
  runtimeSocket: /run/containerd/containerd.sock
  # The runtime's socket is usually root's alone. If a group may open it, run in that group.
  runAsUser: 0
  runAsGroup: 0
  # Where SELinux keeps containers from the runtime's socket: spc_t.
  seLinuxType: ""
  # For kubelets whose serving certificate is self-signed, as kubeadm's are by default.
  kubeletInsecureTLS: false
  # A kubelet older than 1.33 lists its pods only to a caller with `get` on nodes/proxy. That right
  # is enough to run commands in any pod, so it is not granted unless you ask.
  grantNodesProxy: false
  extraArgs: []
  resources:
    requests: {cpu: 10m, memory: 24Mi}
    limits: {memory: 128Mi}
  nodeSelector: {}
  tolerations:
  - operator: Exists

# Confines the monitor. The agent is on the host's network, where no NetworkPolicy applies.
networkPolicy:
  enabled: false
  # The peers that may reach port 9770. Unset, they are the namespaces monitoring and
  # openshift-user-workload-monitoring. With [], no pod may. `kubectl port-forward` always works.
  from: null
  # Rules that let it reach every API server. Unset, any address on 443, 6443, 8443 and 53.
  egress: null

# These two need the Prometheus operator. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: ""  # Prometheus's own.
prometheusRule:  # The alerts of alerts.yaml.
  enabled: false
  labels: {}
