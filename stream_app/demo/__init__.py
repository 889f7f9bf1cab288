"""`fervor demo`: the embedded broker, the real worker and a stream of reviews, in one command."""
