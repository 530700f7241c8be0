truestatus_layer(fleet USES report)
