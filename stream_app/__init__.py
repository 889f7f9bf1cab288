"""The Faust app that serves a model on Kafka."""
