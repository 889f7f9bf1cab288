"""Offline work: rated reviews in; lexicons, model bundles and evaluations out."""
