truestatus_layer(model USES base)
