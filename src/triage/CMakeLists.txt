truestatus_layer(triage USES explain live)
