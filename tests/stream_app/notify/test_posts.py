import hashlib
import hmac
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.notify.slack import Slack
from stream_app.notify.webhook import Webhook
from tests.support.notices import alert, spike
from tests.support.receiver import slack_takes, slack_texts

PING = "<!channel> <@U123> *bold* <https://example.com|click> & :fire:"


def posts_of(posts, notices):
    posts.add(notices)
    made = []
    while post := posts.next_post():
        made.append(post)
        posts.done()
    return made


def slack_message(notices):
    [post] = posts_of(Slack(), notices)
    return json.loads(post.body)


def test_a_webhook_post_is_the_alert_signed_and_keyed_by_its_id():
    [post] = posts_of(Webhook("key"), [notice := alert("a1")])
    assert post.body == notice.value
    assert post.headers == {
        "Idempotency-Key": "a1",
        "X-Fervor-Event": "alert",
        "X-Fervor-Signature": "sha256=" + hmac.new(b"key", post.body, hashlib.sha256).hexdigest(),
    }


def test_a_webhook_gets_a_burst_in_digests_that_leave_nothing_out():
    notices = [alert(n, "x" * (100_000 if n < 10 else 10)) for n in range(300)]
    first, *digests = posts_of(Webhook(None), [*notices, spike("s")])
    assert first.headers == {"Idempotency-Key": "s", "X-Fervor-Event": "spike"}
    assert len(digests) < 10 and max(len(post.body) for post in digests) < 510_000
    assert len({post.headers["Idempotency-Key"] for post in digests}) == len(digests)
    alerts = [each for post in digests for each in json.loads(post.body)["alerts"]]
    assert alerts == [json.loads(notice.value) for notice in notices]


def test_slack_gets_a_backlog_as_one_digest_with_its_spikes_and_surest_alerts():
    notices = [
        alert(n, f"Review {n}.", f"Brand {n % 3}", probability=n / 5000) for n in range(5000)
    ]
    message = slack_message([spike("s", brand="Bolt"), *notices])
    shown = " ".join(text["text"] for text in slack_texts(message["blocks"]))
    assert message["text"].startswith("1 spike and 5,000 very negative reviews")
    assert all(part in shown for part in ["Brand 0 (1,667)", "Spike at Bolt", "Review 4999."])


def test_slack_hears_less_often_the_longer_a_burst_lasts():
    slack, pauses = Slack(), []
    for count in [50] * 6 + [1]:
        slack.add([alert(n) for n in range(count)])
        pauses.append(slack.done())
    assert pauses == [2.2, 4.4, 8.8, 17.6, 30, 30, 1.1]


def test_a_review_can_ping_nobody_and_format_nothing():
    url = "https://example.com/a?b=1&c=|><!channel>"
    message = slack_message([alert(1, PING, PING, title=PING, url=url), spike(2, PING, PING)])
    texts = slack_texts(message["blocks"])
    assert [text["text"] for text in texts if text["type"] == "mrkdwn"] == [
        "<https://example.com/a?b=1&amp;c=%7C%3E%3C%21channel%3E|Open the review>"
    ]
    assert any(PING in text["text"] for text in texts)
    assert "<" not in message["text"] and message["mrkdwn"] is False
    assert "javascript" not in str(slack_message([alert(1, url="javascript:alert(1)")]))


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.text(max_size=5), st.sampled_from([1, 5000]), st.integers(1, 12))
def test_every_slack_message_is_within_slacks_limits(piece, repeats, count):
    text = piece * repeats
    notices = [make(n, text, text[:250] + str(n)) for n in range(count) for make in (alert, spike)]
    assert slack_takes(slack_message(notices))
