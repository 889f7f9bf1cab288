"""The small network whose outputs join the last layer. Only this package needs JAX."""
