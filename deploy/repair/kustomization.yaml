# All of base, with a monitor that may nudge.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- repair-rights.yaml
patches:
- target: {kind: Deployment, name: truestatus-monitor}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --repair}
