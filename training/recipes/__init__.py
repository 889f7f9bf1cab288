"""Ways from rated reviews to a bundle. Each module has a `train`."""
