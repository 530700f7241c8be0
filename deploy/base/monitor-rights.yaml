# Made by deploy/render from chart/templates/monitor-rights.yaml. Edit that, and render again.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: truestatus-monitor
  namespace: "truestatus"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: truestatus-read
rules:
- apiGroups: [""]
  resources: [nodes, pods, services, endpoints, replicationcontrollers, resourcequotas, events,
    namespaces, persistentvolumeclaims, persistentvolumes]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [replicasets, deployments, daemonsets, statefulsets, controllerrevisions]
  verbs: [get, list, watch]
- {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, watch]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch]}
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch]}
- {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch]}
- {apiGroups: [storage.k8s.io], resources: [volumeattachments, storageclasses], verbs: [get, list, watch]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list, watch]}
- {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list]
- {apiGroups: [apps.kruise.io], resources: [clonesets, daemonsets, statefulsets], verbs: [get, list, watch]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list, watch]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch]}
- {apiGroups: [core.strimzi.io], resources: [strimzipodsets], verbs: [get, list, watch]}
- {apiGroups: [karpenter.sh], resources: [nodeclaims, nodepools], verbs: [get, list, watch]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get, list, watch]}
- {apiGroups: [monitoring.coreos.com], resources: [alertmanagers, prometheuses], verbs: [get, list, watch]}
- {apiGroups: [postgresql.cnpg.io], resources: [clusters], verbs: [get, list, watch]}
- {apiGroups: [ray.io], resources: [rayclusters], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: truestatus-events
rules:
- {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: truestatus-read
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: truestatus-read}
subjects:
- {kind: ServiceAccount, name: truestatus-monitor, namespace: "truestatus"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: truestatus-events
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: truestatus-events}
subjects:
- {kind: ServiceAccount, name: truestatus-monitor, namespace: "truestatus"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: truestatus-election
  namespace: "truestatus"
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [truestatus-monitor]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: truestatus-election
  namespace: "truestatus"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: truestatus-election}
subjects:
- {kind: ServiceAccount, name: truestatus-monitor, namespace: "truestatus"}
