truestatus_layer(live USES kube verify)
