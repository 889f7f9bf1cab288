"""Made-up streams for brand monitoring, with no broker and no model."""

import numpy as np

from fervor.labels import THEMES, VERY_NEGATIVE, tag_mask
from fervor.review import Review
from stream_app.brands.monitor import Monitor
from stream_app.brands.signals import theme_of
from stream_app.brands.tally import Tallies, decode

START, NOW, HOUR = 1_700_000_000.0, 1_800_000_000.0, 3600.0
# Of very negative reviews, the share that has each theme.
USUAL_THEMES = dict(zip(THEMES, [0.4, 0.25, 0.15, 0.15, 0.25, 0.1, 0.1, 0.15, 0.02], strict=True))


def labels(seed, *stretches):
    """Random label codes. A stretch is (reviews, share very negative[, share very positive])."""
    random = np.random.default_rng(seed)
    shares = [
        (count, negative, *(rest or [0.3 * (1 - negative)])) for count, negative, *rest in stretches
    ]
    return np.concatenate([random.choice(3, n, p=[a, b, 1 - a - b]) for n, a, b in shares])


def themed(seed, codes, **shares):
    """Random tags. Each theme is in that share of the very negative reviews: one, or one each."""
    random, tags = np.random.default_rng(seed), np.zeros(len(codes), np.uint16)
    for theme, share in shares.items():
        tags[(random.random(len(codes)) < share) & (codes == VERY_NEGATIVE)] |= tag_mask([theme])
    return tags


def with_themes(seed, codes, **changes):
    return themed(seed, codes, **USUAL_THEMES | changes)


class Feed:
    """Hands reviews to a monitor as the scoring stage would, and keeps the tallies and rises."""

    def __init__(self):
        self.monitor = Monitor()
        self.tallies, self.rises = [], []
        self.sent = 0

    def send(
        self,
        codes,
        *,
        times=None,
        partitions=0,
        brands="Acme",
        ids=None,
        texts="",
        tags=0,
        batch=50,
    ):
        """By default a review comes each hour, under an id of its own. Returns the new rises."""
        offsets = self.sent + np.arange(len(codes))
        self.sent += len(codes)
        times = np.broadcast_to(START + HOUR * offsets if times is None else times, len(codes))
        places = np.stack(np.broadcast_arrays(partitions, offsets, int(NOW) * 1000 + offsets), 1)
        brands = brands if isinstance(brands, list) else [brands] * len(codes)
        ids = [f"r{offset}" for offset in offsets] if ids is None else ids
        texts = texts if isinstance(texts, list) else [texts] * len(codes)
        reviews = [Review(t, id, brand=b) for t, id, b in zip(texts, ids, brands, strict=True)]
        codes, tags = np.uint8(codes), np.broadcast_to(np.uint16(tags), len(codes))
        known = len(self.rises)
        for start in range(0, len(codes), batch):
            part, tallies = slice(start, start + batch), Tallies(1)
            tallies.add(reviews[part], places[part], times[part], codes[part], tags[part])
            for sent in tallies.drain(NOW):
                self.tallies.append(decode(sent[0]))
                self.rises += self.monitor.add(self.tallies[-1])
        return self.rises[known:]


def delays(history, runs):
    """For each of `runs` brands, the reviews until its jump from 10% to 50% is caught."""
    length = history + 100
    codes = labels(3, *[(history, 0.1), (100, 0.5)] * runs)
    numbers = np.arange(len(codes))
    brands = [str(n) for n in numbers // length]
    found = np.full(runs, np.inf)
    for rise in Feed().send(codes, times=START + 30.0 * numbers, brands=brands, batch=20_000):
        if rise.signal == 0 and (delay := rise.run["offset"][-1] % length + 1 - history) > 0:
            found[int(rise.brand)] = min(found[int(rise.brand)], delay)
    return found


def theme_delays(history, runs, usual=0.03):
    """The same for complaints about `account` that triple, while 20% stay very negative."""
    length = history + 600
    codes, numbers = labels(3, (length * runs, 0.2)), np.arange(length * runs)
    tags = with_themes(4, codes, account=np.where(numbers % length < history, 5, 15) * usual)
    brands, times = [str(n) for n in numbers // length], START + 30.0 * numbers
    found = np.full(runs, np.inf)
    for rise in Feed().send(codes, times=times, brands=brands, tags=tags, batch=20_000):
        delay = rise.run["offset"][-1] % length + 1 - history
        if theme_of(rise.signal) == "account" and delay > 0:
            found[int(rise.brand)] = min(found[int(rise.brand)], delay)
    return found
