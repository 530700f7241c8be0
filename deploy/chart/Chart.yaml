apiVersion: v2
name: truestatus
description: Finds wrong Kubernetes statuses all the time, and serves a true /pods on each node.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.23.0-0"
