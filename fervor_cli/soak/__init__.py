"""The soak run: real workers, a long stream, one fault after another, and a count of it all."""
