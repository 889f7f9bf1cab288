"""The `fervor` command, and what only it needs: the output of `score`, the demo, the soak run."""
