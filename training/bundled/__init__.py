"""How the bundled model is made. `python -m training.bundled` makes it again."""
