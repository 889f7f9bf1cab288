import json
import random
import re

from click.testing import CliRunner
from confluent_kafka import Message

from fervor import Classifier
from fervor_cli.main import main
from fervor_cli.soak.audit import Audit
from stream_app.settings import Settings


def test_a_short_soak_run_loses_nothing():
    result = CliRunner().invoke(main, ["soak", "--reviews", "9000", "--faults", "3"])
    assert result.exit_code == 0, result.output
    assert re.search(r"^lost +0$", result.stdout, re.MULTILINE)
    assert "1 x kill -9" in result.stdout


def test_the_ledger_notices_a_loss_a_repeat_and_a_changed_alert_id():
    settings = Settings()
    audit = Audit(settings, 50, random.Random(0))
    reviews = [json.loads(audit.write()) for _ in range(50)]
    labels = Classifier.load().score([review["text"] for review in reviews]).labels.tolist()
    review = reviews[labels.index("very_negative")]
    assert audit.lost() == audit.expected() == 50 - labels.count("neither")
    for alert_id in ("aa", "aa", "bb"):
        value = json.dumps({"alert_id": alert_id, "review": review}).encode()
        audit.receive(Message(settings.very_negative_topic, value=value))
    assert (audit.expected() - audit.lost(), audit.repeated(), audit.wrong) == (1, 2, 1)
