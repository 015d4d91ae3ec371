# Prometheus rules. Scrape each installation as one job, whose name starts with `flashgate`.

groups:
  - name: flashgate
    rules:
      - alert: FlashgateNodeDown
        expr: up{job=~"flashgate.*"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer. Any other nodes go on selling."

      - alert: FlashgateStoreDown
        expr: flashgate_storage_up == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its {{ $labels.store }}. Its log says why."

      - alert: FlashgateSeparateStorage
        expr: count by (job, store) (group by (job, store, name) (flashgate_storage_info)) > 1
        # A Redis that comes back empty gets a new name, which the nodes' scrapes show one by one.
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The nodes do not share one {{ $labels.store }}. Give all the same storage URLs."

      - alert: FlashgateForeignTokens
        expr: sum by (job) (increase(flashgate_foreign_tokens_total[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Buyers bring tokens from a node that has our signing keys and another ledger.

      - alert: FlashgateQueueLag
        expr: max by (job, offer) (flashgate_queue_lag_seconds) > 10
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "Orders for {{ $labels.offer }} wait to be recorded. Check workers and ledger."

      - alert: FlashgateSetAside
        expr: max by (job) (flashgate_set_aside) > 0
        labels: { severity: critical }
        annotations:
          summary: Some orders could not be recorded. See `flashgate offer set-aside`.

      - alert: FlashgateRejectedOrders
        expr: sum by (job) (increase(flashgate_rejected_orders_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Redis took orders that the ledger refused. Run `flashgate audit`.

      - alert: FlashgateRepeatedRebuilds
        # One fault rebuilds every offer, so this counts minutes, not rebuilds. The windows overlap
        # to miss nothing, so each fault shows in two or three of them.
        expr: count_over_time((sum by (job) (increase(flashgate_rebuilds_total[2m])) > 0)[30m:1m]) > 4
        labels: { severity: warning }
        annotations:
          summary: Redis keeps losing data and being rebuilt. Look for restarts and failovers.

      - alert: FlashgateRefundsDue
        expr: max by (job) (flashgate_refunds_due) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Payments that bought nothing wait to be given back.
