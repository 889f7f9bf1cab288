"""Apache Kafka on loopback, for `fervor broker --kafka`, the soak run, tests and benchmarks."""
