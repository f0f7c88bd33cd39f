# Prometheus alert rules. They expect the validators in a scrape job named bowhead.
groups:
  - name: bowhead
    rules:
      - alert: BowheadDown
        expr: up{job="bowhead"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          description: Read its log. Exit status 2 is a wrong configuration.

      - alert: BowheadNotCommitting
        expr: changes(bowhead_commit_index[2m]) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} commits nothing, though even an idle committee does."
          description: Check that a quorum is up and connected. The log names the peers that it waits for.

      - alert: BowheadEquivocation
        expr: bowhead_equivocators > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} holds two blocks that one key signed for one round."
          description: bowhead status names the validator. Its key is stolen, or runs twice.

      - alert: BowheadNotReady
        expr: bowhead_ready == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is not caught up."
          description: Its /readyz gives the cause.

      - alert: BowheadPeerDisconnected
        expr: bowhead_peer_connected == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no link to validator {{ $labels.peer }}."
          description: The committee can bear one fault fewer. Check the peer and its address.

      - alert: BowheadPeerLagging
        expr: bowhead_peer_lag_rounds > 100 and bowhead_peer_connected == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Validator {{ $labels.peer }} trails by {{ $value }} rounds."
          description: Check its processor, disk and bandwidth.

      - alert: BowheadInvalidMessages
        expr: increase(bowhead_peer_invalid_messages_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Validator {{ $labels.peer }} sends invalid messages to {{ $labels.instance }}."
          description: The log gives the failed check. A correct validator sends none.

      - alert: BowheadFrequentTimeouts
        expr: rate(bowhead_timeouts_total[5m]) > 0.2 * rate(bowhead_round[5m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over a fifth of the rounds of {{ $labels.instance }} end by the timeout."
          description: A validator is slow, or the timeout is too short for this network.

      - alert: BowheadSlowDisk
        expr: histogram_quantile(0.99, rate(bowhead_sync_seconds_bucket[5m])) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} takes {{ $value | humanizeDuration }} to sync a block."
          description: Every round waits for this sync. Give the store a faster disk.

      - alert: BowheadMempoolFull
        expr: bowhead_mempool_bytes > 0.9 * bowhead_mempool_limit_bytes
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The mempool of {{ $labels.instance }} is nearly full."
          description: Clients offer more than is committed, and will be refused.

      - alert: BowheadStoreOverBudget
        expr: bowhead_store_bytes > 1.5 * bowhead_store_limit_bytes
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The store of {{ $labels.instance }} is well over its budget."
          description: A named consumer that lags holds back pruning. Revive it or remove it.
