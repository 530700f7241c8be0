$ kubectl get pod,endpointslice -o yaml
[33mapiVersion[0m: v1
kind: Pod
metadata: {name: a, namespace: shop, uid: "1", resourceVersion: "1"}
spec: {containers: [{name: c}]}
status: {phase: Running}
addressType: IPv4
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: a, namespace: shop, uid: "1", resourceVersion: "2"}

ok: [localhost] => {"resources": [{"kind": "Pod", "spec": {"containers": []}, "status": {"phase": "Failed"},
  "metadata": {"name": "a", "namespace": "shop", "uid": "2", "resourceVersion": "3"}}]}
