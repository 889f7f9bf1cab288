import pytest

from fervor.errors import FervorError
from stream_app.notify.notice import read_notices
from stream_app.notify.routes import destinations
from stream_app.settings import Settings
from tests.support.notices import alert, spike

URL = "https://hooks.example/hush-hush"
NOTICES = [
    alert("angry"),
    alert("unsure", probability=0.6),
    alert("glad", label="very_positive"),
    alert("other", brand="Bolt"),
    alert("nameless", brand=None),
    spike("spike"),
]


def taken(notices=NOTICES, **settings):
    return {
        destination.name: [n.alert_id for n in notices if destination.select([n], n.kind)]
        for destination in destinations(Settings(**settings))
    }


def test_nothing_is_set_up_without_a_url():
    assert taken() == {}


def test_the_default_is_very_negative_reviews_and_spikes():
    default = ["angry", "unsure", "other", "nameless", "spike"]
    assert taken(webhook_url=URL, slack_webhook_url=URL) == {"webhook": default, "slack": default}


def test_routes_choose_by_brand_label_and_least_probability():
    routes = (
        {"to": "slack", "brands": ["ACME"], "min_probability": 0.8},
        {"to": "slack", "brands": ["Bolt"]},
        {"to": "slack", "name": "praise", "url": URL + "2", "labels": ["very_positive"]},
    )
    assert taken(slack_webhook_url=URL, routes=routes) == {
        "slack": ["angry", "other", "spike"],
        "praise": ["glad"],
    }


TAGGED = [
    alert("late", "The parcel's REFUND never came.", tags={"themes": ("delivery", "billing")}),
    alert("german", "Schön teuer, nie refunded.", tags={"language": "de", "themes": ("price",)}),
    alert("burn", label="neither", probability=0.2, tags={"urgent": ("safety",)}),
    alert("theft", brand=" ACME", tags={"urgent": ("fraud", "legal")}),
    spike("rise", "No refund.", themes=("billing",)),
]


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        ({}, "late german burn theft rise"),
        ({"min_probability": 0.95}, "burn theft rise"),
        ({"labels": ["urgent"], "brands": ["Acme"]}, "burn theft"),
        ({"themes": ["billing", "account"]}, "late rise"),
        ({"urgent": ["legal"]}, "theft"),
        ({"languages": ["DE"]}, "german"),
        ({"keywords": ["Refund"]}, "late rise"),
        ({"keywords": ["scho\u0308n  teuer", "(unused"]}, "german"),
        ({"keywords": ["refund"], "themes": ["delivery"]}, "late"),
    ],
)
def test_routes_choose_by_theme_urgent_kind_language_and_keyword(route, expected):
    routes = ({"to": "slack", **route},)
    assert taken(TAGGED, slack_webhook_url=URL, routes=routes) == {"slack": expected.split()}


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"routes": ({"to": "slack", "url": URL, "themes": ["money"]},)}, "none of service"),
        ({"routes": ({"to": "slack", "url": URL, "languages": ["German"]},)}, "by its code"),
        ({"webhook_url": "hooks.example/hush-hush"}, "starts with https://"),
        ({"webhook_url": "https://[hush-hush"}, "starts with https://"),
        ({"routes": ({"to": "slack"},)}, "slack_webhook_url"),
        ({"routes": ({"to": URL},)}, "Route 1"),
        ({"routes": ({"to": "slack", "url": URL, "brand": "Acme"},)}, "unknown field `brand`"),
        ({"routes": ({"to": "slack", "url": URL, "labels": ["angry"]},)}, "very_negative"),
        ({"webhook_url": URL, "routes": ({"to": "webhook", "url": URL + "2"},)}, "name of its own"),
    ],
)
def test_a_mistake_is_explained_without_the_url(settings, complaint):
    with pytest.raises(FervorError, match=complaint) as raised:
        taken(**settings)
    assert "hush-hush" not in str(raised.value)


@pytest.mark.parametrize("value", [None, b"", b"\xff", b"[]", b'{"text": "a review"}'])
def test_what_is_no_alert_is_passed_over(value):
    assert read_notices([(value, 0)]) == []
