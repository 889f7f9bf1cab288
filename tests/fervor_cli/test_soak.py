import json
import random
import re
from collections import Counter

import pytest
from confluent_kafka import Message

from fervor import Classifier
from fervor_cli.soak.audit import Audit
from stream_app.settings import Settings
from tests.support import needs
from tests.support.command import fervor


def soak(*arguments):
    result = fervor("soak", *arguments)
    assert result.exit_code == 0, result.output
    assert re.search(r"^lost +0$", result.stdout, re.MULTILINE)
    return result.stdout


@pytest.mark.slow
def test_a_short_soak_run_loses_nothing():
    report = soak("--reviews", "9000", "--faults", "3")
    assert "1 x kill -9" in report
    assert re.search(r"^spikes +3 expected", report, re.MULTILINE)


@pytest.mark.slow
def test_a_short_soak_run_on_kafka_repeats_nothing_with_exactly_once():
    needs.program("java")
    report = soak("--kafka", "--exactly-once", "--reviews", "20000", "--faults", "2")
    assert "1 x leader killed" in report
    assert re.search(r"^alerts .* 0 repeated$", report, re.MULTILINE)


def test_the_audit_notices_a_loss_a_repeat_and_a_changed_alert_id():
    settings = Settings()
    audit = Audit(settings, 200, random.Random(1))
    reviews = [json.loads(value) for value, _ in audit.write(200)]
    labels = Classifier.load().score([review["text"] for review in reviews]).labels.tolist()
    review = reviews[labels.index("very_negative")]
    due = 200 - labels.count("neither")
    assert audit.counts(Counter())["alerts"] == (due, due, 0)
    for alert_id in ("aa", "aa", "bb"):
        value = json.dumps({"alert_id": alert_id, "review": review}).encode()
        audit.receive(Message(settings.very_negative_topic, value=value))
    counts = audit.counts(Counter(aa=2))
    assert counts == {"alerts": (due, due - 1, 2), "spikes": (1, 1, 0), "posts": (2, 1, 1)}
    assert audit.wrong == 1
