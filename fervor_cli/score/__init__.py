"""`fervor score`: a file's reviews through the model and out again, with no broker."""
