"""Themes and urgent kinds: labels, made-up examples, and the head that learns from them."""
