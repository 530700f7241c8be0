apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- monitor-rights.yaml
- monitor.yaml
- node-rights.yaml
- node.yaml
- evidence-rights.yaml
