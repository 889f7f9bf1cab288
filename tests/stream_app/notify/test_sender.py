import time
from email.utils import formatdate
from unittest.mock import Mock

import pytest

from stream_app.metrics import REGISTRY
from stream_app.notify import webhook
from stream_app.notify.routes import Destination
from stream_app.notify.sender import Sender, pause
from tests.support.notices import alert
from tests.support.receiver import HANG_UP


class Waits(Exception):
    pass


@pytest.fixture
def sender(receiver, request):
    def wait(seconds):
        if seconds:
            raise Waits(seconds)

    return Sender(Destination(request.node.name, "webhook", receiver.url), Mock(), wait)


def deliver(sender, ids):
    return sender.deliver(webhook.posts([alert(id) for id in ids]))


def count(request, outcome):
    labels = {"destination": request.node.name, "outcome": outcome}
    return REGISTRY.get_sample_value("fervor_notifications_total", labels)


@pytest.mark.parametrize(
    ("retry_after", "least", "most"),
    [
        ("90", 90, 90),
        (formatdate(1e9 + 120, usegmt=True), 120, 120),
        ("999999999", 3600, 3600),
        *[(junk, 1, 1.25) for junk in (None, "soon", "-5", "nan")],
    ],
)
def test_retry_after_is_honoured(retry_after, least, most):
    assert least <= pause(429, retry_after, failures=1, now=1e9) <= most


def test_waits_double_up_to_half_a_minute():
    for failures, least in (1, 1), (2, 2), (3, 4), (6, 30), (5000, 30):
        assert least <= pause(503, None, failures, now=0) <= 1.25 * least


@pytest.mark.parametrize(
    ("answer", "outcome", "least"),
    [
        (HANG_UP, "failed", 1),
        ((500, {}), "failed", 1),
        ((429, {"Retry-After": "7"}), "failed", 7),
        ((404, {}), "refused", 30),
        ((410, {}), "refused", 30),
        ((307, {"Location": "/elsewhere"}), "refused", 30),
    ],
)
def test_a_post_that_fails_is_kept_counted_and_logged_without_its_url(
    receiver, sender, request, caplog, answer, outcome, least
):
    receiver.answer = lambda request: answer
    with pytest.raises(Waits) as raised:
        deliver(sender, ["a"])
    assert least <= raised.value.args[0] <= 1.25 * least
    assert len(receiver.requests) == count(request, outcome) == 1
    assert caplog.text and "hush-hush" not in caplog.text


def test_a_post_gives_its_length_as_some_receivers_take_no_chunks(receiver, sender):
    deliver(sender, ["a"])
    [request] = receiver.requests
    assert request.body == alert("a").value and "Transfer-Encoding" not in request.headers


def test_an_alert_that_the_receiver_cannot_take_holds_up_no_other(receiver, sender, request):
    receiver.answer = lambda request: (400 if "0" in request.alert_ids else 200, {})
    [refused] = deliver(sender, range(50))
    assert receiver.alert_ids == [str(n) for n in range(1, 50)]

    refused.refused_at = time.time() - 6 * 86_400
    assert sender.deliver([refused]) == [refused] and count(request, "dropped") == 0
    refused.refused_at = time.time() - 8 * 86_400
    assert sender.deliver([refused]) == [] and count(request, "dropped") == 1
