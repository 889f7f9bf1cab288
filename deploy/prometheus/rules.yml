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
        expr: fervor_loop_age_seconds > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has stopped scoring. Its log says what it waits for."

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
