# Kinds that only configure something else, so that `wait` has nothing to wait for.
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, plural: servicemonitors, passive: true}
---
{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, plural: podmonitors, passive: true}
---
{apiVersion: monitoring.coreos.com/v1, kind: Probe, plural: probes, passive: true}
---
{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, plural: prometheusrules, passive: true}
---
{apiVersion: monitoring.coreos.com/v1alpha1, kind: AlertmanagerConfig, plural: alertmanagerconfigs, passive: true}
---
{apiVersion: monitoring.coreos.com/v1alpha1, kind: ScrapeConfig, plural: scrapeconfigs, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: VirtualService, plural: virtualservices, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: DestinationRule, plural: destinationrules, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: Gateway, plural: gateways, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: ServiceEntry, plural: serviceentries, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: Sidecar, plural: sidecars, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: WorkloadEntry, plural: workloadentries, passive: true}
---
{apiVersion: networking.istio.io/v1, kind: WorkloadGroup, plural: workloadgroups, passive: true}
---
{apiVersion: networking.istio.io/v1alpha3, kind: EnvoyFilter, plural: envoyfilters, passive: true}
---
{apiVersion: security.istio.io/v1, kind: AuthorizationPolicy, plural: authorizationpolicies, passive: true}
---
{apiVersion: security.istio.io/v1, kind: PeerAuthentication, plural: peerauthentications, passive: true}
---
{apiVersion: security.istio.io/v1, kind: RequestAuthentication, plural: requestauthentications, passive: true}
---
{apiVersion: telemetry.istio.io/v1, kind: Telemetry, plural: telemetries, passive: true}
---
{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, plural: referencegrants, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: IngressRoute, plural: ingressroutes, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: IngressRouteTCP, plural: ingressroutetcps, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: IngressRouteUDP, plural: ingressrouteudps, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: Middleware, plural: middlewares, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: MiddlewareTCP, plural: middlewaretcps, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: ServersTransport, plural: serverstransports, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: TLSOption, plural: tlsoptions, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: TLSStore, plural: tlsstores, passive: true}
---
{apiVersion: traefik.io/v1alpha1, kind: TraefikService, plural: traefikservices, passive: true}
---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, plural: ciliumnetworkpolicies, passive: true}
---
{apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, plural: ciliumclusterwidenetworkpolicies, scope: Cluster, passive: true}
---
{apiVersion: k8s.cni.cncf.io/v1, kind: NetworkAttachmentDefinition, plural: network-attachment-definitions, passive: true}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, plural: appprojects, passive: true}
---
{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, plural: analysistemplates, passive: true}
---
{apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, plural: workflowtemplates, passive: true}
---
{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, plural: triggerauthentications, passive: true}
---
{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, plural: verticalpodautoscalers, passive: true}
---
{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, plural: volumesnapshotclasses, scope: Cluster, passive: true}
---
{apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, plural: secretproviderclasses, passive: true}
---
{apiVersion: cloud.google.com/v1, kind: BackendConfig, plural: backendconfigs, passive: true}
---
{apiVersion: networking.gke.io/v1beta1, kind: FrontendConfig, plural: frontendconfigs, passive: true}
---
{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, plural: securitycontextconstraints, scope: Cluster, passive: true}
