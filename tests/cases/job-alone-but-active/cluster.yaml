apiVersion: v1
items:
- apiVersion: batch/v1
  kind: Job
  metadata:
    creationTimestamp: '2021-01-27T10:00:00Z'
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
      batch.kubernetes.io/job-name: prepare
      controller-uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
      job-name: prepare
    name: prepare
    namespace: shop
    resourceVersion: '50007'
    uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    parallelism: 1
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
          batch.kubernetes.io/job-name: prepare
          controller-uid: bed1dd6e-bc4b-5a31-82a7-0b8406c9422b
          job-name: prepare
      spec:
        containers:
        - image: registry.invalid/app:1
          name: main
          ports:
          - containerPort: 8080
            protocol: TCP
        restartPolicy: Never
        terminationGracePeriodSeconds: 30
  status:
    active: 1
    completionTime: '2021-01-27T10:10:00Z'
    conditions:
    - lastProbeTime: '2021-01-27T10:10:00Z'
      lastTransitionTime: '2021-01-27T10:10:00Z'
      status: 'True'
      type: Complete
    startTime: '2021-01-27T10:00:00Z'
    succeeded: 1
kind: List
