truestatus_layer(verify USES status)
