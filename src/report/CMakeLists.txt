truestatus_layer(report USES model)
