"""Ways from rated reviews or verdicts to a model, and the steps that they share."""
