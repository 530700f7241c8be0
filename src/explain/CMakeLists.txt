truestatus_layer(explain USES report)
