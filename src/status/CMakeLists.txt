truestatus_layer(status USES model)
