"""Large clusters whose every status is what the controllers of Kubernetes 1.34 would write."""
