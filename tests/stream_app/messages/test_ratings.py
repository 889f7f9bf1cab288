import json

from stream_app.messages.decode import Decoder
from stream_app.settings import Settings


def read(decoder, brand, ratings):
    values = [json.dumps({"text": "Hi", "brand": brand, "rating": r}).encode() for r in ratings]
    return [review.rating for review in decoder.decode(values).reviews]


def test_a_ten_point_brands_4_is_not_taken_for_4_stars(caplog):
    decoder = Decoder(Settings())
    assert read(decoder, "Hotel", [4, 9, "10", 8.5, "4/10"]) == [None, None, None, None, 2]
    assert read(decoder, "HOTEL", [2, 4] * 5) == [None] * 10
    assert read(decoder, "Shop", [4, 1, None]) == [4, 1, None]
    assert caplog.text.count("Set rating_scale") == 1
    assert read(Decoder(Settings(rating_scale=10)), "Hotel", [4, 9, 10, 8]) == [2, 5, 5, 4]


def test_a_stray_rating_above_the_scale_costs_only_itself(caplog):
    decoder = Decoder(Settings())
    for _ in range(10):
        assert read(decoder, "Shop", [7, *[4] * 30, 2025]) == [None, *[4] * 30, None]
    assert not caplog.text
