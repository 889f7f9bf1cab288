from fervor.review import Review
from stream_app.messages.shapes import Source, alert_id

HERE, THERE = Source("reviews", 0, 1, 1000), Source("reviews", 0, 1, 2000)


def test_an_alert_id_is_the_same_in_every_release():
    assert (
        alert_id(Review("Awful", "7", brand="Acme"), "very_negative", HERE)
        == "d3ac9dd84225c196255eb6eb2a577f4d"
    )
    assert alert_id(Review("Awful"), "very_negative", HERE) == "8188dee783f5acf1b1036a4e01ed61a4"


def test_an_alert_id_hangs_on_the_place_only_where_there_is_no_id():
    def distinct(review):
        return len({alert_id(review, "very_negative", source) for source in (HERE, THERE)})

    assert (distinct(Review("Awful", "7")), distinct(Review("Awful"))) == (1, 2)


def test_brand_id_text_and_label_each_change_the_alert_id():
    reviews = [Review("ab", "c"), Review("a", "bc"), Review("a", "c"), Review("a", "c", brand="b")]
    labels = ["very_negative", "very_positive"]
    assert len({alert_id(review, label, HERE) for review in reviews for label in labels}) == 8
