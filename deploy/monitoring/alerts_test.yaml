# promtool test rules deploy/monitoring/alerts_test.yaml
rule_files:
  - alerts.yaml
evaluation_interval: 1m

tests:
  - name: a wrong status fires once for two replicas, at once, and never while it settles
    interval: 1m
    input_series:
      - series: truestatus_findings{job="truestatus",instance="a",verdict="settling",rule="pod-stuck-not-ready",kind="Pod",namespace="shop"}
        values: 2 stale
      - series: truestatus_findings{job="truestatus",instance="a",verdict="wrong",rule="pod-stuck-not-ready",kind="Pod",namespace="shop"}
        values: _ 2 stale
      - series: truestatus_findings{job="truestatus",instance="b",verdict="wrong",rule="pod-stuck-not-ready",kind="Pod",namespace="shop"}
        values: _ 2 2
      - series: truestatus_ready{job="truestatus",instance="b"}
        values: 1 1 0
    alert_rule_test:
      - {eval_time: 0m, alertname: KubernetesStatusWrong}
      - eval_time: 1m
        alertname: KubernetesStatusWrong
        exp_alerts:
          - exp_labels: {severity: warning, rule: pod-stuck-not-ready, kind: Pod, namespace: shop}
            exp_annotations:
              summary: 2 Pod status(es) in shop disagree with the facts (pod-stuck-not-ready).
              description: >-
                The monitor's /report names the objects and whom to blame.
                `truestatus rules pod-stuck-not-ready` says what to do.
      # Only the blind replica still has it.
      - {eval_time: 2m, alertname: KubernetesStatusWrong}

  - name: causes are named
    interval: 1m
    input_series:
      - series: truestatus_stale_caches{server="10.0.0.1:6443",resource="pods"}
        values: 0 0
      - series: truestatus_stale_caches{server="10.0.0.2:6443",resource="pods"}
        values: 0 1
      - series: truestatus_controller_manager_stopped
        values: 0 1
      - series: truestatus_etcd_restored
        values: 0 0 1
    alert_rule_test:
      - {eval_time: 0m, alertname: KubernetesWatchCacheStale}
      - {eval_time: 0m, alertname: KubernetesControllerManagerStopped}
      - eval_time: 1m
        alertname: KubernetesWatchCacheStale
        exp_alerts:
          - exp_labels: {severity: critical, server: "10.0.0.2:6443", resource: pods}
            exp_annotations:
              summary: The API server at 10.0.0.2:6443 has a stale cache of pods.
              description: >-
                Every controller that reads through it is blind. Restart that API server;
                restarting a controller will not help.
      - eval_time: 1m
        alertname: KubernetesControllerManagerStopped
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No controller manager is at work, so no workload follows a change.
              description: Start kube-controller-manager, or find in its log why it does not lead.
      - {eval_time: 1m, alertname: KubernetesEtcdRestored}
      - {eval_time: 2m, alertname: KubernetesWatchCacheStale}
      - eval_time: 2m
        alertname: KubernetesEtcdRestored
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The API servers' caches are ahead of etcd, which has likely been restored.
              description: Restart all API servers, and then the controllers.

  - name: one blind replica is no alarm, but all of them blind or gone is
    interval: 1m
    input_series:
      - series: truestatus_ready{job="truestatus",instance="a"}
        values: 0x10
      - series: truestatus_ready{job="truestatus",instance="b"}
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: TruestatusBlind}
      - eval_time: 7m
        alertname: TruestatusBlind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No truestatus monitor can see the cluster, so no status is being checked.
              description: If a monitor runs, its /readyz says why.

  - name: the monitor's own troubles fire once they have lasted
    interval: 1m
    input_series:
      - series: truestatus_ready{job="truestatus",instance="a"}
        values: 1x20
      - series: truestatus_lag_seconds{job="truestatus",instance="a"}
        values: 45x20
      - series: truestatus_leader{instance="a"}
        values: 0x20
      - series: truestatus_leader{instance="b"}
        values: 1x9 0x10
      - series: truestatus_gaps{kind="Job",reason="forbidden"}
        values: 1x20
      - series: truestatus_gaps{kind="Pod",reason="foreign"}
        values: 1x20
      - series: truestatus_repairs_total{outcome="repaired"}
        values: 0+1x20
      - series: truestatus_repairs_total{outcome="failed"}
        values: 0x9 1x10
    alert_rule_test:
      - {eval_time: 4m, alertname: TruestatusLagging}
      - {eval_time: 9m, alertname: TruestatusNoLeader}
      - {eval_time: 9m, alertname: TruestatusKindUnchecked}
      - {eval_time: 9m, alertname: TruestatusRepairsFailing}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="TruestatusLagging"}', value: 1}
          - {labels: '{alertname="TruestatusNoLeader"}', value: 1}
          - {labels: '{alertname="TruestatusKindUnchecked"}', value: 1}
          - {labels: '{alertname="TruestatusRepairsFailing"}', value: 1}
