"""The demo's reviews. A language model wrote them, and every brand and person is invented.

They span a month. Near its end, a bad update gives Quillpay a spike of very negative reviews.
"""

from pathlib import Path

REVIEWS = Path(__file__).with_name("reviews.jsonl")
