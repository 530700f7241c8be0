apiVersion: v1
items:
- kind: Service
  metadata: &meta {name: a, namespace: shop, labels: {version: 1.10}}
  spec:
    clusterIP: None
    ports:
    - {port: 80, targetPort: "http"}
- kind: Lease
  metadata:
    <<: *meta
    annotations:
      note: |
        - two
        lines
  spec: {renewTime: 2026-03-01 10:00:00+01:00}
kind: List
---
- {kind: Node, metadata: {name: 'n'}}
