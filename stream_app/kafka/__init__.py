"""The edge that faces Kafka: connections, topics, and the embedded broker."""
