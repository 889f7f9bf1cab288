# promtool test rules rules.test.yml
rule_files: [rules.yml]

tests:
  - name: a healthy stream raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="fervor", instance="a"}', values: 1x200}
      - {series: 'fervor_in_group{instance="a"}', values: 1x200}
      - {series: 'fervor_part_age_seconds{instance="a", part="scoring"}', values: 0.2x200}
      - {series: 'fervor_part_blocked{instance="a", part="inbox"}', values: 0x50 1x3 0x150}
      - {series: 'fervor_produce_refusals_total{instance="a"}', values: 0x50 9x150}
      - {series: 'fervor_commit_failures_total{instance="a"}', values: 0x200}
      - {series: 'fervor_expired_reviews_total{instance="a"}', values: 0x200}
      - {series: 'fervor_consumer_lag{partition="0"}', values: 500x200}
      - {series: 'fervor_dead_letters_total{reason="binary"}', values: 3x200}
      - {series: 'fervor_model_reloads_total{result="loaded"}', values: 0+1x200}
      - {series: 'fervor_reviews_total{label="neither"}', values: 0+900x200}
      - {series: 'fervor_reviews_total{label="very_negative"}', values: 0+100x200}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[4h])', eval_time: 200m, exp_samples: []}

  - name: a worker is down, stalled or out of its group
    interval: 1m
    input_series:
      - {series: 'up{job="fervor", instance="a"}', values: 1 0x10}
      - {series: 'fervor_part_age_seconds{instance="b", part="brands"}', values: 0+60x10}
      - {series: 'fervor_in_group{instance="c"}', values: 1 0x10}
    alert_rule_test:
      - alertname: FervorWorkerDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: fervor, instance: a}
            exp_annotations: {summary: a does not answer.}
      - alertname: FervorWorkerStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: b, part: brands}
            exp_annotations: {summary: brands is stuck on b. See its log.}
      - alertname: FervorWorkerOutOfGroup
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: c}
            exp_annotations: {summary: c is not in its group. Check its way to the broker.}

  - name: a database is away, Kafka refuses, and reviews have expired before the first scrape
    interval: 1m
    input_series:
      - {series: 'fervor_part_blocked{instance="a", part="inbox"}', values: 1x20}
      - {series: 'fervor_produce_refusals_total{instance="a"}', values: 0+30x20}
      - {series: 'fervor_commit_failures_total{instance="a"}', values: 0x20}
      - {series: 'fervor_expired_reviews_total{instance="a"}', values: 400x90}
      - {series: 'fervor_process_start_time_seconds{instance="a"}', values: 0x90}
    alert_rule_test:
      - alertname: FervorPartBlocked
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, part: inbox}
            exp_annotations: {summary: inbox is blocked on a. Its log says by what.}
      - alertname: FervorKafkaRefusing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: Kafka keeps refusing a. Its log says why.}
      - alertname: FervorReviewsExpired
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: Kafka deleted reviews before they were scored. Raise the topic's retention.
      - {alertname: FervorReviewsExpired, eval_time: 70m, exp_alerts: []}

  - name: lag grows past a minute's work
    interval: 1m
    input_series:
      - {series: 'fervor_consumer_lag{partition="0"}', values: 0+200x30}
      - {series: 'fervor_reviews_total{label="neither"}', values: 0+1000x30}
    alert_rule_test:
      - {alertname: FervorLagging, eval_time: 5m, exp_alerts: []}
      - alertname: FervorLagging
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Reviews come faster than they are scored. Add workers.}

  - name: a first dead letter, and a refused model
    interval: 1m
    input_series:
      - {series: 'fervor_dead_letters_total{reason="broken_json"}', values: 0x5 1x30}
      - {series: 'fervor_model_reloads_total{instance="a", result="refused"}', values: 0x5 1x30}
    alert_rule_test:
      - alertname: FervorDeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, reason: broken_json}
            exp_annotations: {summary: Dead letters (broken_json). See `fervor dead-letters list`.}
      - {alertname: FervorDeadLetters, eval_time: 30m, exp_alerts: []}
      - alertname: FervorModelRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, result: refused}
            exp_annotations: {summary: "a refused a new model, and goes on with the old one."}

  - name: a destination fails for a moment, and another for good
    interval: 1m
    input_series:
      - {series: 'fervor_destination_up{destination="webhook"}', values: 1x10 0 0 1x10}
      - {series: 'fervor_destination_up{destination="slack"}', values: 1 0x20}
    alert_rule_test:
      - alertname: FervorDestinationFailing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, destination: slack}
            exp_annotations: {summary: slack does not take notifications.}

  - name: the very negative share goes from 10% to 40%
    interval: 1m
    input_series:
      - {series: 'fervor_reviews_total{label="neither"}', values: 0+90x180 16260+60x60}
      - {series: 'fervor_reviews_total{label="very_negative"}', values: 0+10x180 1840+40x60}
    alert_rule_test:
      - {alertname: FervorShareShifted, eval_time: 180m, exp_alerts: []}
      - alertname: FervorShareShifted
        eval_time: 215m
        exp_alerts:
          - exp_labels: {severity: warning, label: very_negative}
            exp_annotations: {summary: The share of very_negative reviews has moved by over 10 points.}

  - name: a few reviews are no shift
    interval: 1m
    input_series:
      - {series: 'fervor_reviews_total{label="neither"}', values: 0+5x180 900x60}
      - {series: 'fervor_reviews_total{label="very_negative"}', values: 0x180 0+5x60}
    alert_rule_test:
      - {alertname: FervorShareShifted, eval_time: 215m, exp_alerts: []}
