"""The compiled path from UTF-8 bytes to probabilities. `score.py` reads top to bottom."""
