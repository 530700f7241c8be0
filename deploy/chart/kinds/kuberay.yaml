# A change of generation alone is not written to the status, so this one may lag for ever.
apiVersion: ray.io/v1
kind: RayCluster
plural: rayclusters
observedGeneration: false
