groups:
  - name: fervor
    rules:
      - alert: FervorWorkerDown
        expr: up{job="fervor"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: FervorWorkerStalled
        expr: fervor_part_age_seconds > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.part }} is stuck on {{ $labels.instance }}. See its log."

      - alert: FervorPartBlocked
        expr: fervor_part_blocked == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} is blocked on {{ $labels.instance }}. Its log says by what."

      - alert: FervorKafkaRefusing
        expr: rate(fervor_produce_refusals_total[2m]) + rate(fervor_commit_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Kafka keeps refusing {{ $labels.instance }}. Its log says why."

      # They are mostly counted as a worker starts, before any scrape has seen the count at 0.
      - alert: FervorReviewsExpired
        expr: |
          increase(fervor_expired_reviews_total[1h]) > 0
          or (fervor_expired_reviews_total > 0 and time() - fervor_process_start_time_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted reviews before they were scored. Raise the topic's retention.

      - alert: FervorWorkerOutOfGroup
        expr: fervor_in_group == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not in its group. Check its way to the broker."

      # More than a minute's work is waiting, at any rate of reviews.
      - alert: FervorLagging
        expr: sum(fervor_consumer_lag) > 100 + 60 * sum(rate(fervor_reviews_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Reviews come faster than they are scored. Add workers.

      - alert: FervorDeadLetters
        expr: sum by (reason) (increase(fervor_dead_letters_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Dead letters ({{ $labels.reason }}). See `fervor dead-letters list`."

      - alert: FervorModelRefused
        expr: increase(fervor_model_reloads_total{result="refused"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused a new model, and goes on with the old one."

      - alert: FervorDestinationFailing
        expr: fervor_destination_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} does not take notifications."

      # The last half hour against the day before it, given enough reviews in both.
      - alert: FervorShareShifted
        expr: |
          abs(
              sum by (label) (increase(fervor_reviews_total{label!="neither"}[30m]))
            / scalar(sum(increase(fervor_reviews_total[30m])) > 500)
            -
              sum by (label) (increase(fervor_reviews_total{label!="neither"}[1d] offset 30m))
            / scalar(sum(increase(fervor_reviews_total[1d] offset 30m)) > 500)
          ) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The share of {{ $labels.label }} reviews has moved by over 10 points."
