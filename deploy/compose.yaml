# Kafka, two workers, their database, a feeder of sample reviews, Prometheus and Grafana.
# See docs/deploy.md.
name: fervor

x-fervor: &fervor
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    FERVOR_BROKER: kafka:19092
    FERVOR_DATABASE: postgresql://fervor:${POSTGRES_PASSWORD:-fervor}@postgres/fervor
    FERVOR_WEB_TOKEN: ${FERVOR_WEB_TOKEN:-}
  depends_on:
    kafka:
      condition: service_healthy
  restart: unless-stopped
  cap_drop: [ALL]

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # Containers and the host know the broker by different names, so each has a listener.
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:19092
      interval: 10s
      timeout: 20s
      start_period: 60s
    restart: unless-stopped

  # It has no published port, so only these containers reach it.
  postgres:
    image: postgres:17.6
    environment:
      POSTGRES_USER: fervor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-fervor}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -U fervor
    restart: unless-stopped

  worker-1:
    <<: *fervor
    ports: ["127.0.0.1:6066:6066"]

  worker-2:
    <<: *fervor
    ports: ["127.0.0.1:6067:6066"]

  feeder:
    <<: *fervor
    entrypoint: [sh, -c]
    command:
      - |
        sample=$$(python -c "from fervor_cli.demo import REVIEWS; print(REVIEWS)")
        while fervor replay "$$sample" --rate 5; do :; done
    init: true
    healthcheck:
      disable: true

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone on this machine may look, and nobody can log in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fervor.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  kafka:
  postgres:
  prometheus:
