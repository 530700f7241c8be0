apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: '0'
      volumes.kubernetes.io/controller-managed-attach-detach: 'true'
    creationTimestamp: '2026-12-25T04:38:46Z'
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-1
      kubernetes.io/os: linux
    name: node-1
    resourceVersion: '1009'
    uid: f82735f3-a1ab-40fe-91ec-0af2ec32688e
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: '2026-12-25T04:41:39Z'
      lastTransitionTime: '2026-12-25T04:38:46Z'
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: 'False'
      type: MemoryPressure
    - lastHeartbeatTime: '2026-12-25T04:41:39Z'
      lastTransitionTime: '2026-12-25T04:38:46Z'
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: 'False'
      type: DiskPressure
    - lastHeartbeatTime: '2026-12-25T04:41:39Z'
      lastTransitionTime: '2026-12-25T04:38:46Z'
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: 'False'
      type: PIDPressure
    - lastHeartbeatTime: '2026-12-25T04:41:39Z'
      lastTransitionTime: '2026-12-25T04:38:46Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.37.0
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: '0'
      volumes.kubernetes.io/controller-managed-attach-detach: 'true'
    creationTimestamp: '2026-12-25T04:38:49Z'
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-2
      kubernetes.io/os: linux
    name: node-2
    resourceVersion: '1006'
    uid: d7722e17-fdbe-4fc6-9d09-374ea97a355d
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: '2026-12-25T04:41:38Z'
      lastTransitionTime: '2026-12-25T04:38:49Z'
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: 'False'
      type: MemoryPressure
    - lastHeartbeatTime: '2026-12-25T04:41:38Z'
      lastTransitionTime: '2026-12-25T04:38:49Z'
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: 'False'
      type: DiskPressure
    - lastHeartbeatTime: '2026-12-25T04:41:38Z'
      lastTransitionTime: '2026-12-25T04:38:49Z'
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: 'False'
      type: PIDPressure
    - lastHeartbeatTime: '2026-12-25T04:41:38Z'
      lastTransitionTime: '2026-12-25T04:38:49Z'
      message: kubelet is posting ready status
      reason: KubeletReady
      status: 'True'
      type: Ready
    nodeInfo:
      kubeletVersion: v1.37.0
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2026-12-25T04:40:04Z'
    generateName: ledger-
    generation: 1
    labels:
      app: ledger
      apps.kubernetes.io/pod-index: '0'
      controller-revision-hash: ledger-5f467c6d74
      statefulset.kubernetes.io/pod-name: ledger-0
    name: ledger-0
    namespace: db
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: ledger
      uid: 8d27ca67-99d6-4209-a631-7c682835b54c
    resourceVersion: '753'
    uid: c406ad8a-164b-468a-ad84-a0e1cb542ceb
  spec:
    containers:
    - command:
      - sh
      - -c
      - echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait
      env:
      - name: V
        value: '2'
      image: lab.invalid/busybox:1
      imagePullPolicy: IfNotPresent
      name: main
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /
          port: 8080
          scheme: HTTP
        periodSeconds: 2
        successThreshold: 1
        timeoutSeconds: 1
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xlzqs
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: ledger-0
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: ledger
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-xlzqs
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:09Z'
      status: 'True'
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:04Z'
      status: 'True'
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:09Z'
      status: 'True'
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:09Z'
      status: 'True'
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:04Z'
      status: 'True'
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://150053f8fc5576781a2f482db8b58dfc2043fc4ab5f6868f58fa327b078688b4
      image: lab.invalid/busybox:1
      imageID: sha256:6e86d11307cebff932a09e72065b6667086e92076efaf7f698f4faf568f44733
      lastState: {}
      name: main
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: '2026-12-25T04:40:08Z'
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xlzqs
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.78.1.7
    podIPs:
    - ip: 10.78.1.7
    qosClass: BestEffort
    startTime: '2026-12-25T04:40:04Z'
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: '2026-12-25T04:40:09Z'
    generateName: ledger-
    generation: 1
    labels:
      app: ledger
      apps.kubernetes.io/pod-index: '1'
      controller-revision-hash: ledger-5f467c6d74
      statefulset.kubernetes.io/pod-name: ledger-1
    name: ledger-1
    namespace: db
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: ledger
      uid: 8d27ca67-99d6-4209-a631-7c682835b54c
    resourceVersion: '787'
    uid: 04b4a383-7c23-4199-bc1c-a680cfaa0abb
  spec:
    containers:
    - command:
      - sh
      - -c
      - echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait
      env:
      - name: V
        value: '2'
      image: lab.invalid/busybox:1
      imagePullPolicy: IfNotPresent
      name: main
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /
          port: 8080
          scheme: HTTP
        periodSeconds: 2
        successThreshold: 1
        timeoutSeconds: 1
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-l2kzv
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: ledger-1
    nodeName: node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    subdomain: ledger
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-l2kzv
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:12Z'
      status: 'True'
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:09Z'
      status: 'True'
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:12Z'
      status: 'True'
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:12Z'
      status: 'True'
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: '2026-12-25T04:40:09Z'
      status: 'True'
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://8ed968b3b394b4007e97789155756f1cc52c8223c7088ce94fcca93798094b98
      image: lab.invalid/busybox:1
      imageID: sha256:6e86d11307cebff932a09e72065b6667086e92076efaf7f698f4faf568f44733
      lastState: {}
      name: main
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: '2026-12-25T04:40:11Z'
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-l2kzv
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.12
    hostIPs:
    - ip: 10.77.0.12
    phase: Running
    podIP: 10.78.2.6
    podIPs:
    - ip: 10.78.2.6
    qosClass: BestEffort
    startTime: '2026-12-25T04:40:09Z'
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: '2026-12-25T04:39:17Z'
    generation: 2
    name: ledger
    namespace: db
    resourceVersion: '792'
    uid: 8d27ca67-99d6-4209-a631-7c682835b54c
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: OrderedReady
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: ledger
    serviceName: ledger
    template:
      metadata:
        creationTimestamp: null
        labels:
          app: ledger
      spec:
        containers:
        - command:
          - sh
          - -c
          - echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp &
            wait
          env:
          - name: V
            value: '2'
          image: lab.invalid/busybox:1
          imagePullPolicy: IfNotPresent
          name: main
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /
              port: 8080
              scheme: HTTP
            periodSeconds: 2
            successThreshold: 1
            timeoutSeconds: 1
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      type: OnDelete
  status:
    availableReplicas: 2
    collisionCount: 0
    currentRevision: ledger-7db5987989
    observedGeneration: 2
    readyReplicas: 2
    replicas: 2
    updateRevision: ledger-5f467c6d74
    updatedReplicas: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          creationTimestamp: null
          labels:
            app: ledger
        spec:
          containers:
          - command:
            - sh
            - -c
            - echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp
              & wait
            env:
            - name: V
              value: '2'
            image: lab.invalid/busybox:1
            imagePullPolicy: IfNotPresent
            name: main
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /
                port: 8080
                scheme: HTTP
              periodSeconds: 2
              successThreshold: 1
              timeoutSeconds: 1
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    creationTimestamp: '2026-12-25T04:39:56Z'
    labels:
      app: ledger
      controller.kubernetes.io/hash: 5f467c6d74
    name: ledger-5f467c6d74
    namespace: db
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: ledger
      uid: 8d27ca67-99d6-4209-a631-7c682835b54c
    resourceVersion: '663'
    uid: 16c34d38-d46e-4041-8be3-b5ee25cf2e34
  revision: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          creationTimestamp: null
          labels:
            app: ledger
        spec:
          containers:
          - command:
            - sh
            - -c
            - echo ok > /tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp
              & wait
            image: lab.invalid/busybox:1
            imagePullPolicy: IfNotPresent
            name: main
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /
                port: 8080
                scheme: HTTP
              periodSeconds: 2
              successThreshold: 1
              timeoutSeconds: 1
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    creationTimestamp: '2026-12-25T04:39:17Z'
    labels:
      app: ledger
      controller.kubernetes.io/hash: 7db5987989
    name: ledger-7db5987989
    namespace: db
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: ledger
      uid: 8d27ca67-99d6-4209-a631-7c682835b54c
    resourceVersion: '373'
    uid: f8cde4e4-9bd4-4e64-85ae-b36479ae53e3
  revision: 1
kind: List
