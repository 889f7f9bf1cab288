"""What a worker makes sure of at its start: its topics, their policies, and its rights."""

import contextlib
import logging
from collections.abc import Iterator

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import (
    AclOperation,
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    ConfigSource,
    ResourceType,
)

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.kafka.topics import all_topics, brand_state_topic, topic_rights, written_topics
from stream_app.settings import Settings

log = logging.getLogger(__name__)


def provision(cluster: Cluster) -> None:
    cluster.create_topics()
    if cluster.embedded:  # which has no rights and no policies
        return
    settings, admin = cluster.settings, cluster.admin()
    if lacking := [*_lacking_on_topics(settings, admin), *_lacking_on_groups(settings, admin)]:
        raise FervorError(f"Kafka's ACLs must also allow this user: {'; '.join(lacking)}.")
    for topic, config in _configs(cluster).items():
        if topic == brand_state_topic(settings):
            _keep_compacted(admin, topic, config, all_topics(settings)[topic])
        elif "compact" in str(config["cleanup.policy"].value):
            raise FervorError(
                f"The topic {topic} is compacted, so Kafka would drop all but each brand's last "
                "message. Set its cleanup.policy to delete."
            )


def _configs(cluster: Cluster) -> dict[str, dict[str, ConfigEntry]]:
    """Of the topics that the worker writes, as far as it may see them."""
    written, configs = written_topics(cluster.settings), {}
    for topic in written:
        with contextlib.suppress(KafkaException):
            configs[topic] = cluster.topic_config(topic)
    if hidden := ", ".join(topic for topic in written if topic not in configs):
        log.warning("Cannot check the policies of %s. Allow this user DescribeConfigs.", hidden)
    return configs


def _lacking_on_topics(settings: Settings, admin: AdminClient) -> Iterator[str]:
    needed = topic_rights(settings)
    described = admin.describe_topics(
        TopicCollection(list(needed)), include_authorized_operations=True, request_timeout=TIMEOUT
    )
    for topic, answer in described.items():
        # A broker that does not say is left to refuse later.
        if not answer.exception() and (allowed := answer.result().authorized_operations):
            for right in needed[topic]:
                if AclOperation[right.upper()] not in allowed:
                    yield f"{right} on the topic {topic}"


def _lacking_on_groups(settings: Settings, admin: AdminClient) -> Iterator[str]:
    groups = [settings.group, f"{settings.group}.brands"]
    for answer in admin.describe_consumer_groups(groups, request_timeout=TIMEOUT).values():
        error = answer.exception()
        if error and error.args[0].code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
            yield f"Read on the groups with the prefix {settings.group}"
            return


def _keep_compacted(
    admin: AdminClient, topic: str, config: dict[str, ConfigEntry], wanted: dict[str, str]
) -> None:
    """Under any other policy a quiet brand's state expires. Sizes set on the topic are left."""
    chosen = ConfigSource.DYNAMIC_TOPIC_CONFIG.value
    changes = {
        name: value
        for name, value in wanted.items()
        if name in config and config[name].value != value
        if name == "cleanup.policy" or config[name].source != chosen
    }
    if not changes:
        return
    entries = [
        ConfigEntry(*c, incremental_operation=AlterConfigOpType.SET) for c in changes.items()
    ]
    resource = ConfigResource(ResourceType.TOPIC, topic, incremental_configs=entries)
    shown = ",".join(map("=".join, changes.items()))
    if error := admin.incremental_alter_configs([resource])[resource].exception():
        problem = f"Set {shown} on the topic {topic}, or allow this user AlterConfigs on it"
        if "cleanup.policy" in changes:
            raise FervorError(f"{problem}: brands' state would expire. ({error.args[0].str()})")
        log.warning("%s: takeovers will be slow. (%s)", problem, error.args[0].str())
    else:
        log.info("Set %s on the topic %s", shown, topic)
