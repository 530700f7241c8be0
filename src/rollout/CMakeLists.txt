truestatus_layer(rollout USES explain live)
