import pytest

from fervor.errors import FervorError
from stream_app.kafka.provision import provision
from stream_app.kafka.topics import CHANGELOG, brand_state_topic
from tests.support.stream import wait_until


def test_an_existing_changelog_gets_compaction_and_early_rolls_but_keeps_chosen_sizes(kafka_stream):
    topic = brand_state_topic(kafka_stream.settings)
    kafka_stream.configure(topic, {"cleanup.policy": "delete", "segment.bytes": "2000000"})
    provision(kafka_stream.cluster)

    def config():
        return {name: kafka_stream.cluster.topic_config(topic)[name].value for name in CHANGELOG}

    wait_until(lambda: config() == CHANGELOG | {"segment.bytes": "2000000"})


def test_a_compacted_alert_topic_is_refused(kafka_stream):
    kafka_stream.configure(kafka_stream.settings.spikes_topic, {"cleanup.policy": "compact"})
    with pytest.raises(FervorError, match=r"alerts\.spikes is compacted"):
        provision(kafka_stream.cluster)
