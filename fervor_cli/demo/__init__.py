"""`fervor demo`: the embedded broker, the real worker and a stream of reviews, in one command."""

from pathlib import Path

# A language model wrote them, and every brand and person is invented. They span a month. Near its
# end, a bad update gives Quillpay a spike of very negative reviews.
REVIEWS = Path(__file__).with_name("reviews.jsonl")
