"""Real workers on a broker, and receivers on loopback."""

import contextlib
import itertools

import pytest

from tests.support.receiver import HANG_UP, Receiver, SlackReceiver
from tests.support.stream import ANGRY, GLAD, MILD, wait_until

numbers = itertools.count()


def send(stream, texts):
    stream.send({"id": next(numbers), "text": text, "brand": "Acme"} for text in texts)
    stream.wait_until_done()


def angry_ids(stream):
    alerts = stream.read(stream.settings.very_negative_topic)
    return sorted({alert["alert_id"] for alert in alerts})


@pytest.mark.slow
def test_nothing_is_lost_while_receivers_are_down_and_the_worker_is_killed(stream):
    with contextlib.ExitStack() as stack:
        hook = stack.enter_context(Receiver(lambda request: HANG_UP))
        slack = stack.enter_context(SlackReceiver(lambda request: (503, {})))
        gone = stack.enter_context(Receiver(lambda request: (410, {})))
        healthy = stack.enter_context(Receiver())
        routes = [
            {"to": "webhook", "name": n, "url": r.url}
            for n, r in [("gone", gone), ("fine", healthy)]
        ]
        settings = {"webhook_url": hook.url, "slack_webhook_url": slack.url, "routes": routes}

        worker = stream.start_worker(**settings, log_level="debug")
        send(stream, [ANGRY, GLAD, MILD] * 300)
        expected = angry_ids(stream)
        wait_until(lambda: sorted(healthy.alert_ids) == expected)
        wait_until(lambda: hook.requests and slack.requests)
        wait_until(lambda: worker.metric("fervor_notifications_total", outcome="refused"))
        assert worker.metric("fervor_destination_up", destination="gone") == 0
        assert worker.metric("fervor_destination_up", destination="fine") == 1
        assert "hush-hush" not in worker.get("/metrics")[1] + worker.log.read_text()
        assert "gone refused a post (HTTP 410)" in worker.log.read_text()
        worker.kill()

        for receiver in hook, slack, gone:
            receiver.answer = receiver.accept
        stream.start_worker(**settings)
        wait_until(lambda: sorted(hook.alert_ids) == sorted(gone.alert_ids) == expected)
        [digest] = wait_until(lambda: slack.accepted)
        assert digest.json["text"] == "300 very negative reviews: Acme"


@pytest.mark.slow
def test_retry_after_is_waited_out_and_another_worker_takes_over(stream):
    answers = iter([(429, {"Retry-After": "2"})])
    with Receiver(lambda request: next(answers, (200, {}))) as hook:
        workers = [stream.start_worker(wait=False, webhook_url=hook.url) for _ in range(2)]
        for worker in workers:
            worker.wait_until_ready()
        send(stream, [ANGRY] * 10)
        wait_until(lambda: sorted(set(hook.alert_ids)) == angry_ids(stream))
        limited, retry = hook.requests[:2]
        assert retry.at - limited.at >= 2

        sent = [
            worker.metric("fervor_notifications_total", outcome="delivered") for worker in workers
        ]
        assert workers[sent.index(max(sent))].stop() == 0
        send(stream, [ANGRY] * 10)
        wait_until(lambda: sorted(set(hook.alert_ids)) == angry_ids(stream))
