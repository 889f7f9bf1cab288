"""The Faust app that serves a model on Kafka, and the `fervor` command line."""
