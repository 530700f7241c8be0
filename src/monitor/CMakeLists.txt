truestatus_layer(monitor USES live repair report serve)
