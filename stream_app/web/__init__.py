"""The worker's web server: health and metrics, the HTTP API, and the inbox's page."""
