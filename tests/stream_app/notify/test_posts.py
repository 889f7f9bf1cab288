import hashlib
import hmac
import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.explanation import Phrase
from stream_app.notify import slack, webhook
from stream_app.notify.summary import Summary, digest_due
from tests.support.notices import alert, spike
from tests.support.receiver import slack_takes, slack_texts

PING = "<!channel> <@U123> *bold* <https://example.com|click> & :fire:"


def summarised(notices):
    summary = Summary()
    summary.add(notices)
    return summary


def slack_message(notices, **options):
    return json.loads(slack.post(summarised(notices), **options).body)


def shown(message):
    return " ".join(text["text"] for text in slack_texts(message["blocks"]))


def test_a_webhook_post_is_the_alert_signed_and_keyed_by_its_id():
    [post] = webhook.posts([notice := alert("a1")])
    assert post.body == notice.value
    assert webhook.headers(post, "key") == {
        "Idempotency-Key": "a1",
        "X-Fervor-Event": "alert",
        "X-Fervor-Signature": "sha256=" + hmac.new(b"key", post.body, hashlib.sha256).hexdigest(),
    }


def test_a_webhook_gets_a_burst_in_digests_that_leave_nothing_out():
    notices = [alert(n, "x" * (100_000 if n < 10 else 10)) for n in range(300)]
    first, *digests = webhook.posts([spike("s"), *notices])
    assert webhook.headers(first, None) == {"Idempotency-Key": "s", "X-Fervor-Event": "spike"}
    assert len(digests) < 10 and max(len(post.body) for post in digests) < 510_000
    assert len({post.key for post in digests}) == len(digests)
    alerts = [each for post in digests for each in json.loads(post.body)["alerts"]]
    assert alerts == [json.loads(notice.value) for notice in notices]


def test_a_digest_has_at_most_500_alerts_and_one_too_large_for_any_goes_alone():
    notices = [alert(n, "x" * (300_000 if n == 2 else 1)) for n in range(604)]
    assert [post.notices for post in webhook.posts(notices)] == [2, 1, 500, 101]


def test_slack_gets_a_backlog_as_one_digest_with_its_spikes_and_surest_alerts():
    notices = [
        alert(n, f"Review {n}.", f"Brand {n % 3}", probability=n / 5000) for n in range(5000)
    ]
    message = slack_message([spike("s", brand="Bolt"), *notices])
    assert message["text"].startswith("1 spike and 5,000 very negative reviews")
    assert all(
        part in shown(message) for part in ["Brand 0 (1,667)", "Spike at Bolt", "Review 4999."]
    )


def test_slack_hears_less_often_the_longer_a_burst_lasts():
    pauses = [0]
    for count in [50] * 6 + [1]:
        pauses.append(slack.next_pause(pauses[-1], count))
    assert pauses[1:] == [2.2, 4.4, 8.8, 17.6, 30, 30, 1.1]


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


@settings(max_examples=30)
@given(st.text(max_size=5), st.sampled_from([1, 5000]), st.integers(1, 12))
def test_every_slack_message_is_within_slacks_limits(piece, repeats, count):
    text = piece * repeats
    tags = {"urgent": ("safety",), "urgent_sentence": Phrase(text, 0, len(text), 1.0)}
    notices = [make(n, text, text[:250] + str(n)) for n in range(count) for make in (alert, spike)]
    notices += [
        alert(-n, text, text[:250], tags=tags, url=f"http://a/{text}") for n in range(count)
    ]
    for some in notices, notices[:1], notices[1:2], notices[-1:]:
        message = slack_message(some, page="https://inbox.example/")
        assert slack_takes(message) and len(json.dumps(message)) <= 8000


def test_an_urgent_alert_comes_first_with_its_sentence_and_a_link_to_the_inbox():
    sentence = "The lid cut my thumb open."
    tags = {"urgent": ("safety",), "urgent_sentence": Phrase(sentence, 0, 1, 1.0)}
    urgent = alert("u", "It looks fine. " * 200 + sentence, label="neither", tags=tags)
    message = slack_message([*map(alert, range(99)), urgent], page="https://inbox.example/")
    assert message["text"].startswith("1 urgent review and 99 very negative reviews")
    first = next(block for block in message["blocks"][2:] if block["type"] == "section")
    assert first["text"]["text"] == f"Acme: urgent (safety)\n“{sentence}”"
    assert "<https://inbox.example/?alert=u|" in shown(message)


def test_stars_are_said_to_contradict_the_text_only_when_the_model_is_sure():
    for probability, said in (0.54, False), (0.95, True):
        notice = alert(1, probability=probability, rating=5, tags={"rating_contradicts": True})
        assert ("contradict" in shown(slack_message([notice]))) == said


def test_a_webhooks_summary_counts_all_and_holds_a_few():
    notices = [alert(n, tags={"themes": ("price",)}, probability=n / 100) for n in range(100)]
    body = json.loads(webhook.summary_post(summarised([*notices, spike("s")]), "daily").body)
    assert (body["counts"], body["themes"]) == ({"very_negative": 100, "spike": 1}, {"price": 100})
    assert [each["alert_id"] for each in body["alerts"]] == [str(n) for n in range(99, 89, -1)]


@pytest.mark.parametrize(
    ("period", "earliest", "due"),
    [
        ("daily", "2025-03-05T05:59Z", "2025-03-05T06:00Z"),
        ("daily", "2025-03-05T06:00Z", "2025-03-06T06:00Z"),
        ("weekly", "2025-03-05T12:00Z", "2025-03-10T06:00Z"),
        ("weekly", "2025-03-10T05:00Z", "2025-03-10T06:00Z"),
        ("weekly", "2025-03-10T07:00Z", "2025-03-17T06:00Z"),
    ],
)
def test_a_digest_is_due_the_next_morning_or_monday(period, earliest, due):
    earliest, due = (datetime.fromisoformat(time).timestamp() for time in (earliest, due))
    assert digest_due(period, earliest) == due
