truestatus_layer(live USES kinds kube)
