"""A real Kubernetes cluster on one machine, with faults to order."""
