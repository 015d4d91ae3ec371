# promtool test rules alerts.test.yml

rule_files:
  - alerts.yml

tests:
  - name: a node that stays away is reported, and other jobs are not
    interval: 1m
    input_series:
      - series: up{job="flashgate", instance="a"}
        values: 1 0x5
      - series: up{job="shop", instance="b"}
        values: 0x6
    alert_rule_test:
      - { eval_time: 1m, alertname: FlashgateNodeDown, exp_alerts: [] }
      - eval_time: 3m
        alertname: FlashgateNodeDown
        exp_alerts:
          - exp_labels: { job: flashgate, instance: a, severity: warning }
            exp_annotations:
              summary: "a does not answer. Any other nodes go on selling."

  - name: a store that stays down is reported, and one missed scrape is not
    interval: 1m
    input_series:
      - series: flashgate_storage_up{job="flashgate", instance="a", store="redis"}
        values: 1 0 1 0 0
    alert_rule_test:
      - { eval_time: 1m, alertname: FlashgateStoreDown, exp_alerts: [] }
      - { eval_time: 2m, alertname: FlashgateStoreDown, exp_alerts: [] }
      - eval_time: 4m
        alertname: FlashgateStoreDown
        exp_alerts:
          - exp_labels: { job: flashgate, instance: a, store: redis, severity: critical }
            exp_annotations:
              summary: "a cannot reach its redis. Its log says why."

  - name: names that differ are reported, but only within an installation
    interval: 1m
    input_series:
      - series: flashgate_storage_info{job="flashgate", instance="a", store="redis", name="x"}
        values: 1x9
      - series: flashgate_storage_info{job="flashgate", instance="b", store="redis", name="x"}
        values: 1x9
      - series: flashgate_storage_info{job="flashgate", instance="c", store="redis", name="y"}
        values: _x5 1x4
      - series: flashgate_storage_info{job="flashgate-staging", instance="d", store="redis", name="z"}
        values: 1x9
    alert_rule_test:
      - { eval_time: 4m, alertname: FlashgateSeparateStorage, exp_alerts: [] }
      - { eval_time: 5m, alertname: FlashgateSeparateStorage, exp_alerts: [] }
      - eval_time: 7m
        alertname: FlashgateSeparateStorage
        exp_alerts:
          - exp_labels: { job: flashgate, store: redis, severity: critical }
            exp_annotations:
              summary: "The nodes do not share one redis. Give all the same storage URLs."

  - name: foreign tokens are reported while they come
    interval: 1m
    input_series:
      - series: flashgate_foreign_tokens_total{job="flashgate", instance="a"}
        values: 0 0 0 1x10
    alert_rule_test:
      - { eval_time: 2m, alertname: FlashgateForeignTokens, exp_alerts: [] }
      - eval_time: 3m
        alertname: FlashgateForeignTokens
        exp_alerts:
          - exp_labels: { job: flashgate, severity: critical }
            exp_annotations:
              summary: Buyers bring tokens from a node that has our signing keys and another ledger.
      - { eval_time: 10m, alertname: FlashgateForeignTokens, exp_alerts: [] }

  - name: a queue that stays behind is reported once, and a burst is not
    interval: 1m
    input_series:
      - series: flashgate_queue_lag_seconds{job="flashgate", instance="a", offer="phone"}
        values: 0 20 2 60 120
      - series: flashgate_queue_lag_seconds{job="flashgate", instance="b", offer="phone"}
        values: 0 0 0 60 120
    alert_rule_test:
      - { eval_time: 1m, alertname: FlashgateQueueLag, exp_alerts: [] }
      - { eval_time: 2m, alertname: FlashgateQueueLag, exp_alerts: [] }
      - eval_time: 4m
        alertname: FlashgateQueueLag
        exp_alerts:
          - exp_labels: { job: flashgate, offer: phone, severity: critical }
            exp_annotations:
              summary: "Orders for phone wait to be recorded. Check workers and ledger."

  - name: whatever is set aside is reported
    interval: 1m
    input_series:
      - series: flashgate_set_aside{job="flashgate", instance="a"}
        values: 0 1
    alert_rule_test:
      - { eval_time: 0m, alertname: FlashgateSetAside, exp_alerts: [] }
      - eval_time: 1m
        alertname: FlashgateSetAside
        exp_alerts:
          - exp_labels: { job: flashgate, severity: critical }
            exp_annotations:
              summary: Some orders could not be recorded. See `flashgate offer set-aside`.

  - name: one rejected order is reported
    interval: 1m
    input_series:
      - series: flashgate_rejected_orders_total{job="flashgate", instance="a"}
        values: 0 0 1x20
    alert_rule_test:
      - { eval_time: 1m, alertname: FlashgateRejectedOrders, exp_alerts: [] }
      - eval_time: 2m
        alertname: FlashgateRejectedOrders
        exp_alerts:
          - exp_labels: { job: flashgate, severity: warning }
            exp_annotations:
              summary: Redis took orders that the ledger refused. Run `flashgate audit`.
      - { eval_time: 20m, alertname: FlashgateRejectedOrders, exp_alerts: [] }

  - name: a third rebuild is reported, and one of many offers is not
    interval: 1m
    input_series:
      - series: flashgate_rebuilds_total{job="flashgate", instance="a"}
        values: 0x2 50x9 51x4 52x4
    alert_rule_test:
      - { eval_time: 12m, alertname: FlashgateRepeatedRebuilds, exp_alerts: [] }
      - { eval_time: 17m, alertname: FlashgateRepeatedRebuilds, exp_alerts: [] }
      - eval_time: 21m
        alertname: FlashgateRepeatedRebuilds
        exp_alerts:
          - exp_labels: { job: flashgate, severity: warning }
            exp_annotations:
              summary: Redis keeps losing data and being rebuilt. Look for restarts and failovers.

  - name: a refund that nobody makes is reported
    interval: 1m
    input_series:
      - series: flashgate_refunds_due{job="flashgate", instance="a"}
        values: 0 1x20
    alert_rule_test:
      - { eval_time: 10m, alertname: FlashgateRefundsDue, exp_alerts: [] }
      - eval_time: 17m
        alertname: FlashgateRefundsDue
        exp_alerts:
          - exp_labels: { job: flashgate, severity: warning }
            exp_annotations:
              summary: Payments that bought nothing wait to be given back.
