"""How good a model is on rated reviews."""
