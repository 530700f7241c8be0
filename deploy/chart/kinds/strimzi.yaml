# From StrimziPodSetController.java. status.currentPods is left out: it goes by an annotation.
apiVersion: core.strimzi.io/v1
kind: StrimziPodSet
plural: strimzipodsets
shortNames: [sps]
controller: Strimzi cluster operator
children:
  pods: {kind: Pod}
  # Before 0.32 the owner reference is not a controller reference.
  labelled: {kind: Pod, label: strimzi.io/controller-name}
# A sync that throws writes this condition, and zeros.
unless: status.conditions[Error].status
counts:
  # The pods that are wanted, whether or not they exist, and those that it is deleting.
  status.pods:
  - len(spec.pods)
  - {of: pods}
  - {of: labelled, when: "metadata.name in spec.pods[*].metadata.labels[strimzi.io/controller-name]"}
  status.readyPods:
  - of: pods
    where:
    - ready
    - child.metadata.name in spec.pods[*].metadata.name
  - of: labelled
    when: metadata.name in spec.pods[*].metadata.labels[strimzi.io/controller-name]
    where:
    - ready
    - child.metadata.name in spec.pods[*].metadata.name
done:
- status.pods == len(spec.pods)
- status.readyPods >= len(spec.pods)
- status.currentPods >= len(spec.pods)
