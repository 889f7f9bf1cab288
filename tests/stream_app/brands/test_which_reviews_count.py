"""After 150 steady reviews, 40 very negative ones are a spike, however they are written."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest

from fervor.labels import NEITHER, VERY_NEGATIVE
from stream_app.brands import tally
from stream_app.brands.monitor import Monitor
from stream_app.messages.decode import Decoder
from stream_app.settings import Settings
from tests.support.tallies import HOUR, NOW, START, Feed

STEADY, ANGER = np.tile([VERY_NEGATIVE] + [NEITHER] * 9, 15), np.full(40, VERY_NEGATIVE)
BOTH = np.append(STEADY, ANGER)


@pytest.mark.parametrize("batch", [1, 190])
@pytest.mark.parametrize(
    "spelling",
    ["CAFÉ NORD", " Café  Nord ", "Cafe\u0301 Nord", "Ｃafé\u00a0Nord\u200b"],
)
def test_a_brand_is_one_however_it_is_spelled(spelling, batch):
    feed = Feed()
    assert len(feed.send(BOTH, brands=["Café Nord"] * 150 + [spelling] * 40, batch=batch)) == 1
    assert list(feed.monitor.brands) == ["café nord"]


@pytest.mark.parametrize("keeps_its_time", [False, True])
@pytest.mark.parametrize("batch", [1, 40])
def test_edits_under_earlier_ids_are_news_once(keeps_its_time, batch):
    feed = Feed()
    feed.send(STEADY, texts="As first written")
    edits = {"ids": [f"r{n}" for n in range(40)], "texts": "Edited", "batch": batch}
    times = START + HOUR * np.arange(40) if keeps_its_time else None
    assert len(feed.send(ANGER, times=times, **edits)) == 1
    window = feed.monitor.brands["acme"][1]
    feed.send(ANGER, times=times, **edits)
    assert feed.monitor.brands["acme"][1] == window


def test_edits_that_come_in_one_tally_with_their_originals_are_news():
    numbers = np.arange(190) % 150
    ids, texts = [f"r{n}" for n in numbers], ["As first written"] * 150 + ["Edited"] * 40
    assert Feed().send(BOTH, times=START + HOUR * numbers, ids=ids, texts=texts, batch=190)


def test_a_products_reviews_of_one_day_keep_their_day():
    times, texts = 86_400.0 * (19_000 + np.arange(190) // 5), [f"Review {n}" for n in range(190)]
    [rise] = Feed().send(BOTH, times=times, ids=["B00X4WHP5E"] * 190, texts=texts, batch=190)
    assert rise.began == times[150]


def test_an_id_may_be_a_product_code():
    texts = [f"Review {n}" for n in range(190)]
    assert len(Feed().send(BOTH, ids=["B00X4WHP5E"] * 190, texts=texts)) == 1


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%d/%m/%Y %H:%M", "%m/%d/%Y"])
@pytest.mark.parametrize("first_day", [1, 6, 7, 9, 10, 12, 25, 30])
@pytest.mark.parametrize("live", [False, True])
def test_dates_with_the_day_first_keep_their_order(layout, first_day, live):
    times = datetime(2025, 3, first_day, tzinfo=UTC).timestamp() + HOUR * np.arange(190)
    stamps = np.int64(1000 * (times + 60 if live else NOW - 190 + np.arange(190)))
    decoder, monitor, rises = Decoder(Settings()), Monitor(), []
    for part in np.split(np.arange(190), 19):
        written = (datetime.fromtimestamp(time, UTC).strftime(layout) for time in times[part])
        values = [json.dumps({"text": "a", "brand": "Acme", "time": t}).encode() for t in written]
        reviews, own, *_ = decoder.decode(values, stamps[part])
        tallies = tally.Tallies(1)
        places = np.stack(np.broadcast_arrays(0, part, stamps[part]), 1)
        own = np.where(np.isnan(own), stamps[part] / 1000, own)
        tallies.add(reviews, places, own, np.uint8(BOTH[part]), np.zeros(10, np.uint16))
        rises += monitor.add(tally.decode(tallies.drain(NOW)[0][0]))
    assert (len(rises), monitor.too_late) == (1, 0)
