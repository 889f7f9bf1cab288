import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import all_topics
from tests.support.load import Load
from tests.support.stream import ANGRY, own_settings, wait_until

pytestmark = pytest.mark.slow
IN_ORDER = {"enable.idempotence": True}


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


def test_a_brands_alerts_keep_their_order_while_leaders_change(cluster_stream):
    stream, kafka = cluster_stream, cluster_stream.broker
    topic, producer = stream.settings.reviews_topic, stream.cluster.producer(IN_ORDER)
    stream.start_worker()

    def change_leaders():
        kafka.leader(stream.settings.very_negative_topic, 0).kill()
        kafka.recover()
        kafka.leader(stream.settings.very_negative_topic, 0).stop()

    with ThreadPoolExecutor(1) as thread:
        changing, count = thread.submit(change_leaders), 0
        while not changing.done():
            for id in range(count, count := count + 20):
                review = {"id": id, "brand": f"Shop {id % 20}", "text": ANGRY}
                producer.produce(topic, json.dumps(review), review["brand"])
            time.sleep(0.02)
        changing.result()
    assert producer.flush(120) == 0
    stream.wait_until_done()
    first_arrivals = dict.fromkeys(int(alert["review"]["id"]) for alert in stream.alerts())
    by_brand = sorted(first_arrivals, key=lambda id: id % 20)
    assert by_brand == [id for brand in range(20) for id in range(brand, count, 20)]
