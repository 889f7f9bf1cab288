"""TLS, SASL and ACLs on Apache Kafka."""

import contextlib
import dataclasses
import json
import re
import time
from pathlib import Path

import pytest

from fervor.errors import FervorError
from stream_app.kafka import cluster as cluster_module
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.progress import Progress
from stream_app.kafka.provision import provision
from stream_app.kafka.topics import tallies_topic, topic_rights
from stream_app.scoring.transaction import TransactionalProducer
from stream_app.settings import Settings
from tests.support.receiver import Receiver
from tests.support.secured import PASSWORD, TOKEN_LIFE, USER, SecuredKafka
from tests.support.stream import ANGRY, Stream, own_settings, wait_until

pytestmark = pytest.mark.slow
OPERATIONS = Path(__file__).resolve().parents[3] / "docs/operations.md"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    with SecuredKafka(tmp_path_factory.mktemp("secured")).running() as secured:
        yield secured


@pytest.fixture
def stream(secured, tmp_path):
    """The test's own way in, as a superuser."""
    settings = own_settings(broker=secured.kafka.address)
    with contextlib.closing(Stream(settings, None, tmp_path)) as stream:
        yield stream


@pytest.fixture
def login(secured, tmp_path):
    def login(mechanism="SCRAM-SHA-512"):
        if mechanism == "certificate":
            pem = tmp_path / "client.pem"
            secured.authority.issue_cert(USER).private_key_and_cert_chain_pem.write_to_path(pem)
            way = {"broker": secured.addresses["MUTUAL"], "tls_cert_file": str(pem)}
        else:
            way = {"broker": secured.addresses["SASL"], "sasl_mechanism": mechanism}
            way |= {"sasl_username": USER, "sasl_password": PASSWORD}
            way |= {"sasl_oauth_token_url": secured.oauth.url, "sasl_oauth_scope": "kafka"}
        return way | {"tls_ca_file": secured.ca_file}

    return login


def documented_rights(settings, *purposes):
    """The rows of the docs' table of ACLs, under the test's own names."""
    rows = re.findall(
        r"^\| (.+) \| (Topic|Group|TransactionalId) \| (.+) \| (.+) \|$",
        OPERATIONS.read_text(),
        re.M,
    )
    prefix = f"{settings.group}."
    return [
        (
            kind.replace("Id", "_id"),
            re.sub(r"^(fervor)?", lambda found: settings.group if found[1] else prefix, name),
            operation.replace("Configs", "_configs"),
        )
        for purpose, kind, names, operations in rows
        if purpose in purposes
        for name in re.findall(r"`(.+?)`", names)
        for operation in operations.split(", ")
    ]


def connect(settings, changes):
    return Cluster(dataclasses.replace(settings, **changes))


def review_goes_all_the_way(stream, receiver):
    """Through each of the worker's clients: scoring's, a notifier's and Faust's."""
    before = len(receiver.alert_ids)
    stream.send([{"id": before, "text": ANGRY}, {"text": ""}, b"{"])
    stream.wait_until_done()
    wait_until(lambda: len(receiver.alert_ids) > before)
    group = f"{stream.settings.group}.brands"
    with contextlib.closing(
        Progress(stream.cluster, tallies_topic(stream.settings), group)
    ) as brands:
        ends = brands.ends()
        assert any(ends)
        wait_until(lambda: brands.reached(ends))


@pytest.mark.parametrize(
    ("mechanism", "exactly_once"),
    [("PLAIN", False), ("SCRAM-SHA-512", True), ("certificate", False), ("OAUTHBEARER", False)],
)
def test_a_worker_needs_only_the_documented_rights(secured, stream, login, mechanism, exactly_once):
    purposes = ["A worker", *["`exactly_once`"] * exactly_once]
    secured.allow(documented_rights(stream.settings, *purposes))
    with Receiver() as receiver:
        worker = stream.start_worker(
            **login(mechanism),
            exactly_once=exactly_once,
            webhook_url=receiver.url,
            log_level="debug",
        )
        review_goes_all_the_way(stream, receiver)
        if mechanism == "OAUTHBEARER":
            time.sleep(TOKEN_LIFE + 2)  # every token that it has had is dead now
            review_goes_all_the_way(stream, receiver)
    log = worker.log.read_text()
    assert "authorization failed" not in log.lower()
    assert PASSWORD not in log + worker.get("/metrics")[1]
    assert "eyJhbGci" not in log  # how a token starts


def test_each_missing_right_is_named(secured, stream, login):
    settings = stream.settings
    with pytest.raises(FervorError, match=rf"hidden.*{settings.reviews_topic} \(Read\)"):
        provision(connect(settings, login("SCRAM-SHA-256")))

    rights = documented_rights(settings, "A worker")
    secured.allow([("Topic", f"{settings.group}*", "Describe")])
    with pytest.raises(FervorError) as raised:
        provision(connect(settings, login()))
    named = re.findall(r"(\w+) on the topic ([\w.-]*\w)", str(raised.value))
    assert {("Topic", name, right) for right, name in named} == {
        r for r in rights if r[0] == "Topic"
    }
    assert f"Read on the groups with the prefix {settings.group}" in str(raised.value)

    secured.allow(rights)
    provision(connect(settings, login()))
    secured.allow([("Topic", topic, "Describe_configs") for topic in topic_rights(settings)])
    with pytest.raises(FervorError, match="Write on the transactional ids"):
        TransactionalProducer(connect(settings, login()), lambda record: None)


def test_a_worker_that_may_create_topics_does(secured, login):
    settings = own_settings(**login())
    secured.allow(documented_rights(settings, "A worker", "Creating and checking topics"))
    provision(Cluster(settings))
    assert secured.admin.list_topics().topics.keys() >= topic_rights(settings).keys()


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "OAUTHBEARER"])
def test_a_refused_login_says_so_without_the_password(login, mechanism):
    with pytest.raises(FervorError, match=r"Check .*FERVOR_SASL_PASSWORD") as raised:
        connect(Settings(), login(mechanism) | {"sasl_password": "wr0ng-pa55"}).create_topics()
    assert "pa55" not in json.dumps(raised.value.args)


def test_a_certificate_for_another_host_or_from_an_unknown_authority_is_refused(secured):
    for settings in (
        Settings(broker=secured.addresses["MISNAMED"], tls_ca_file=secured.ca_file),
        Settings(broker=secured.addresses["SASL"], tls=True),
    ):
        with pytest.raises(FervorError, match=r"TLS to Kafka .* failed"):
            Cluster(settings).create_topics()


@pytest.mark.parametrize(("listener", "wanted"), [("MUTUAL", "TLS"), ("SASL", "SASL")])
def test_a_broker_that_wants_more_than_it_gets_is_explained(secured, monkeypatch, listener, wanted):
    monkeypatch.setattr(cluster_module, "TIMEOUT", 2)
    settings = Settings(broker=secured.addresses[listener], tls_ca_file=secured.ca_file)
    with pytest.raises(FervorError, match=wanted):
        Cluster(settings).create_topics()
