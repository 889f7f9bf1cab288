"""The scoring stage: fetch, decode, score, produce, wait for confirmation, commit."""
