"""What only a real cluster has, against a proxy that plays one."""

import asyncio
import contextlib
import dataclasses
import ssl

import pytest
import trustme

from fervor.errors import FervorError
from stream_app.kafka import cluster as cluster_module
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.feed import Progress
from stream_app.kafka.topics import all_topics, brand_state_topic, tallies_topic
from tests.support.front import PASSWORD, USER, Front
from tests.support.stream import ANGRY, GLAD, Stream, own_settings, wait_until

AUTHORITY = trustme.CA()


def server_tls(host="127.0.0.1", *, client_certificate=False):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert(host).configure_cert(context)
    if client_certificate:
        AUTHORITY.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


@pytest.fixture
def start():
    """Starts a broker with no topics behind a Front. Gives that, and settings that lead to it."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            broker = stack.enter_context(EmbeddedBroker([], 1))
            front = stack.enter_context(contextlib.closing(Front(broker, **options)))
            return front, own_settings(broker=front.address)

        yield start


@pytest.fixture
def trust(tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    return {"tls_ca_file": str(tmp_path / "ca.pem")}


@pytest.fixture
def certificate(tmp_path):
    issued = AUTHORITY.issue_cert("worker.example")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    return {"tls_cert_file": str(tmp_path / "cert.pem"), "tls_key_file": str(tmp_path / "key.pem")}


def login(mechanism, password=PASSWORD):
    return {"sasl_mechanism": mechanism, "sasl_username": USER, "sasl_password": password}


def connect(settings, **changes):
    cluster = Cluster(dataclasses.replace(settings, **changes))
    cluster.create_topics()
    return cluster


def test_a_worker_runs_over_tls_with_a_certificate_and_scram(start, trust, certificate, tmp_path):
    tls = server_tls(client_certificate=True)
    _, settings = start(tls=tls, mechanism="SCRAM-SHA-512", max_bytes=20_000)
    settings = dataclasses.replace(settings, **trust, **certificate, **login("SCRAM-SHA-512"))
    with contextlib.closing(Stream(settings, None, tmp_path)) as stream:
        worker = stream.start_worker(log_level="debug")
        producer = stream.cluster.producer({"compression.type": "zstd"})
        for value in [f"{ANGRY} " * 500, b"\x01" * 50_000, *[GLAD] * 100]:
            producer.produce(settings.reviews_topic, value)
        assert producer.flush(60) == 0
        stream.wait_until_done()

        # The broker's size limit cuts only what cannot pass it alone.
        alerts = {(alert["label"], alert["truncated"]) for alert in stream.alerts()}
        assert alerts == {("very_negative", True), ("very_positive", False)}
        assert len({alert["alert_id"] for alert in stream.alerts()}) == 101
        assert [len(m.value()) for m in stream.messages(settings.dead_letter_topic)] == [12_500]

        # Faust has connections of its own.
        brands = Progress(stream.cluster, tallies_topic(settings), f"{settings.group}.brands")
        with contextlib.closing(brands):
            ends = brands.ends()
            assert any(ends)
            wait_until(lambda: brands.reached(ends))
        assert PASSWORD not in worker.log.read_text() + worker.get("/metrics")[1]


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_both_clients_log_in(start, mechanism):
    _, settings = start(mechanism=mechanism)
    cluster = connect(settings, **login(mechanism))

    async def topics():
        async with cluster.async_consumer(group=None) as consumer:
            return await consumer.topics()

    assert asyncio.run(topics()) == all_topics(settings).keys()


@pytest.mark.parametrize("wrong", [login("SCRAM-SHA-256", "wr0ng-pa55"), login("PLAIN")])
def test_a_refused_login_says_so_without_the_password(start, wrong):
    _, settings = start(mechanism="SCRAM-SHA-256")
    with pytest.raises(FervorError, match="refused the login of fervor") as raised:
        connect(settings, **wrong)
    assert "pa55" not in str(raised.value)


def test_a_certificate_for_another_host_is_refused_by_both_clients(start, trust):
    _, settings = start(tls=server_tls("elsewhere.example"))
    with pytest.raises(FervorError, match=r"TLS to Kafka .* failed"):
        connect(settings, **trust)

    async def try_async():
        consumer = Cluster(dataclasses.replace(settings, **trust)).async_consumer(group=None)
        try:
            await consumer.start()
        finally:
            await consumer.stop()

    with pytest.raises(Exception, match="Unable to bootstrap"):
        asyncio.run(try_async())


def test_a_certificate_from_an_unknown_authority_is_refused(start):
    _, settings = start(tls=server_tls())
    with pytest.raises(FervorError, match=r"TLS to Kafka .* failed"):
        connect(settings, tls=True)


def test_a_broker_that_wants_more_than_it_gets_is_explained(start, trust, monkeypatch):
    monkeypatch.setattr(cluster_module, "TIMEOUT", 1)
    _, settings = start(tls=server_tls(client_certificate=True))
    with pytest.raises(FervorError, match="TLS"):
        connect(settings, **trust)
    _, settings = start(mechanism="PLAIN")
    with pytest.raises(FervorError, match="SASL"):
        connect(settings)


def test_an_unreadable_certificate_is_named(tmp_path):
    (tmp_path / "ca.pem").write_text("not a certificate")
    with pytest.raises(FervorError, match=r"tls_ca_file .*ca\.pem"):
        connect(own_settings(), tls_ca_file=str(tmp_path / "ca.pem"))


def test_missing_topics_are_created_with_the_clusters_own_replication(start):
    front, settings = start()
    front.broker.create_topic(settings.reviews_topic, 2)
    cluster = connect(settings, partitions=3)
    assert not cluster.embedded
    assert front.created.keys() == all_topics(settings).keys() - {settings.reviews_topic}
    assert front.created[brand_state_topic(settings)] == (3, -1, {"cleanup.policy": "compact"})
    assert cluster.partitions(settings.reviews_topic) == 2
    assert cluster.partitions(settings.spikes_topic) == 3


def test_a_topic_that_may_not_be_created_is_named(start):
    _, settings = start(may_create=False)
    with pytest.raises(FervorError, match=f"{settings.reviews_topic} is missing.*Create it"):
        connect(settings)
