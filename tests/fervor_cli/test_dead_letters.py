import base64
import json

from fervor_cli.dead_letters import DeadLetters
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.reader import Reader
from tests.support.command import fervor
from tests.support.stream import ANGRY


def test_dead_letters_are_listed_and_sent_back_once_after_a_fix(stream):
    def dead_letters(*arguments):
        result = fervor("dead-letters", *arguments, env=stream.settings.environment())
        assert result.exit_code == 0, result.output
        return result

    def waiting():
        lines = map(json.loads, dead_letters("list", "--json").stdout.splitlines())
        return sorted((line["reason"], base64.b64decode(line["value_base64"])) for line in lines)

    misplaced, broken = json.dumps({"payload": {"body": ANGRY}}).encode(), b"{\x1b[2J"
    worker = stream.start_worker()
    stream.send([misplaced, broken] * 3)
    stream.wait_until_done()
    assert waiting() == [("broken_json", broken)] * 3 + [("no_text_field", misplaced)] * 3
    listing = dead_letters("list").stdout
    assert "The fields there are: 'payload.body'" in listing
    assert "\x1b" not in listing

    worker.stop()
    stream.start_worker(text_field="payload.body")
    assert dead_letters("resend", "--reason", "no_text_field").stderr.endswith(": 3\n")
    assert dead_letters("resend", "--reason", "no_text_field").stderr.endswith(": 0\n")
    stream.wait_until_done()
    assert [alert["review"]["text"] for alert in stream.alerts()] == [ANGRY] * 3
    assert waiting() == [("broken_json", broken)] * 3

    # Those that fail again are new dead letters, and do not go round and round.
    assert dead_letters("resend").stderr.endswith(": 3\n")
    stream.wait_until_done()
    assert waiting() == [("broken_json", broken)] * 3


def test_a_letter_keeps_its_own_headers_and_a_cut_one_stays_listed(stream):
    settings, cluster = stream.settings, Cluster(stream.settings)
    cluster.create_topics()
    theirs = [("source", b"shop"), ("reason", b"edit"), ("truncated", b"false")]
    ours = [("reason", b"binary"), ("group", settings.group.encode())]
    producer = cluster.producer()
    for value, headers in (b"cut", [*ours, ("truncated", b"true")]), (b"whole", theirs + ours):
        producer.produce(settings.dead_letter_topic, value, partition=0, headers=headers)
    producer.flush()

    for expected in (1, 1), (0, 1):
        with DeadLetters(cluster) as letters:
            assert letters.send_back() == expected
    with DeadLetters(cluster) as letters:
        assert [letter.message.value() for letter in letters.waiting()] == [b"cut"]
    with Reader(cluster, settings.reviews_topic) as reader:
        assert [(m.value(), m.headers()) for m in reader.until_now()] == [(b"whole", theirs)]


def test_a_mistyped_topic_is_an_error_and_not_an_empty_list(stream):
    arguments = ["dead-letters", "list", "--dead-letter-topic", "mistyped"]
    result = fervor(*arguments, env=stream.settings.environment())
    assert result.exit_code == 1
    assert "has no topic mistyped" in result.stderr
