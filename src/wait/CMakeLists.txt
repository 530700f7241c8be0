truestatus_layer(wait USES explain live)
