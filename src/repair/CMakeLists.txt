truestatus_layer(repair USES live report)
