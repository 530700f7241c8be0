# Copied by deploy/render from monitoring/alerts.yaml. Edit that, and render again.
groups:
  - name: truestatus
    rules:
      - alert: KubernetesStatusWrong
        expr: |
          max by (rule, kind, namespace) (
            truestatus_findings{verdict="wrong"} unless on (job, instance) truestatus_ready == 0
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value }} {{ $labels.kind }} status(es){{ with $labels.namespace }} in {{ . }}{{ end }}
            disagree with the facts ({{ $labels.rule }}).
          description: >-
            The monitor's /report names the objects and whom to blame.
            `truestatus rules {{ $labels.rule }}` says what to do.

      - alert: KubernetesWatchCacheStale
        expr: |
          max by (server, resource) (truestatus_stale_caches) > 0
            unless on () truestatus_etcd_restored == 1
        labels:
          severity: critical
        annotations:
          summary: The API server at {{ $labels.server }} has a stale cache of {{ $labels.resource }}.
          description: >-
            Every controller that reads through it is blind. Restart that API server; restarting
            a controller will not help.

      - alert: KubernetesEtcdRestored
        expr: max(truestatus_etcd_restored) > 0
        labels:
          severity: critical
        annotations:
          summary: The API servers' caches are ahead of etcd, which has likely been restored.
          description: Restart all API servers, and then the controllers.

      - alert: KubernetesControllerManagerStopped
        expr: |
          max(
            truestatus_controller_manager_stopped unless on (job, instance) truestatus_ready == 0
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: No controller manager is at work, so no workload follows a change.
          description: Start kube-controller-manager, or find in its log why it does not lead.

      - alert: TruestatusRepairsFailing
        expr: sum by (outcome) (increase(truestatus_repairs_total{outcome=~"failed|limited"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Nudges have been {{ if eq $labels.outcome "failed" }}refused{{ else }}held back by --max-repairs{{ end }}.
          description: The leader's log names the objects and the reason.

      - alert: TruestatusBlind
        expr: absent(truestatus_ready{job="truestatus"} == 1)
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: No truestatus monitor can see the cluster, so no status is being checked.
          description: If a monitor runs, its /readyz says why.

      - alert: TruestatusLagging
        expr: truestatus_lag_seconds > 30 and on (job, instance) truestatus_ready == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The monitor at {{ $labels.instance }} cannot keep up with the cluster.
          description: Give it more CPU.

      - alert: TruestatusKindUnchecked
        expr: max by (kind) (truestatus_gaps{reason="forbidden"}) > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The monitor may not read the kind {{ $labels.kind }}, so what rests on it is unchecked.
          description: Grant it get, list and watch on that kind.

      - alert: TruestatusNoLeader
        expr: max(truestatus_leader) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No monitor holds the Lease, so there are no Events and no repairs.
          description: The monitors' logs say why. Usually they lack the right to write the Lease.
