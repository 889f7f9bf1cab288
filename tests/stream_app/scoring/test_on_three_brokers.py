import pytest

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import all_topics
from tests.support.load import Load
from tests.support.stream import own_settings, wait_until

pytestmark = pytest.mark.slow


def test_one_lost_broker_stops_nothing_and_too_few_replicas_are_told_of(cluster_stream):
    stream, kafka, load = cluster_stream, cluster_stream.broker, Load(cluster_stream)
    worker = stream.start_worker(stall_timeout=5)
    kafka.brokers[1].stop()
    load.send(100)
    load.repeats()

    later = Cluster(own_settings(broker=kafka.address))
    later.create_topics(later.settings.spikes_topic)
    for cluster in stream.cluster, later:
        topic = cluster.settings.spikes_topic
        partitions = cluster.admin().list_topics(topic).topics[topic].partitions.values()
        assert {len(partition.replicas) for partition in partitions} == {3}
        assert cluster.topic_config(topic)["min.insync.replicas"].value == "2"

    # As with two brokers down, but reviews can still come in.
    for topic in all_topics(stream.settings).keys() - {stream.settings.reviews_topic}:
        stream.configure(topic, all_topics(stream.settings)[topic] | {"min.insync.replicas": "3"})
    load.send(100)
    wait_until(lambda: "Not enough in-sync replicas" in worker.log.read_text())
    assert worker.metric("fervor_produce_refusals_total") > 0
    wait_until(lambda: "scoring has been stuck" in worker.get("/healthz")[1])
    assert not stream.is_done()
    kafka.recover()
    load.repeats()
