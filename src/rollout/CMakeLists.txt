truestatus_layer(rollout USES wait)
