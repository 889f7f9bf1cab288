import asyncio
from email.utils import formatdate

import aiohttp
import pytest

from stream_app.metrics import REGISTRY
from stream_app.notify.routes import Destination
from stream_app.notify.sender import Sender, pause
from stream_app.notify.webhook import Webhook
from tests.support.notices import alert
from tests.support.receiver import HANG_UP, Receiver


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def sender(receiver, request):
    return Sender(Destination(request.node.name, "webhook", receiver.url, None))


def deliver(sender, ids):
    """The seconds that the sender asks to wait, or None if it has dealt with every alert."""

    async def run():
        posts = Webhook(None)
        posts.add([alert(id) for id in ids])
        async with aiohttp.ClientSession() as session:
            while sender.has_retries or posts.next_post():
                if sender.has_retries:
                    wait = await sender.retry(session)
                else:
                    wait = await sender.send(session, posts.next_post()) or posts.done()
                if wait:
                    return wait

    return asyncio.run(run())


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
    assert least <= deliver(sender, ["a"]) <= 1.25 * least
    assert len(receiver.requests) == count(request, outcome) == 1
    assert caplog.text and "hush-hush" not in caplog.text


def test_an_alert_that_the_receiver_cannot_take_holds_up_no_other(receiver, sender, request):
    receiver.answer = lambda request: (400 if "0" in request.alert_ids else 200, {})
    assert deliver(sender, range(50)) is None
    assert receiver.alert_ids == [str(n) for n in range(1, 50)]
    assert count(request, "dropped") == 1 and not sender.has_undelivered


def test_a_receiver_that_refuses_everything_for_a_while_loses_nothing(receiver, sender):
    receiver.answer = lambda request: (400, {})
    assert deliver(sender, "abc") is None
    assert len(receiver.requests) == 3 and sender.has_undelivered  # so nothing is committed
    receiver.answer = receiver.accept
    assert deliver(sender, "d") is None
    assert sorted(receiver.alert_ids) == list("abcd")
