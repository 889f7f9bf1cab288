"""Every topic that the app uses. Faust declares none of its own."""

from stream_app.settings import Settings

# Kafka never compacts the segment that it writes to, and by default keeps to one for a week or a
# gigabyte, all of which a takeover would have to read.
CHANGELOG = {"cleanup.policy": "compact", "segment.ms": "600000", "segment.bytes": "52428800"}


def alert_topics(settings: Settings) -> dict[str, str]:
    """By the kind of alert."""
    return {
        "very_negative": settings.very_negative_topic,
        "very_positive": settings.very_positive_topic,
        "urgent": settings.urgent_topic,
        "spike": settings.spikes_topic,
    }


def tallies_topic(settings: Settings) -> str:
    """From the scoring stage to brand monitoring: one message for many reviews."""
    return f"{settings.group}.tallies"


def brand_state_topic(settings: Settings) -> str:
    """The changelog of brand monitoring's Table."""
    return f"{settings.group}.brand-state"


def refused_topic(settings: Settings) -> str:
    """Posts that a receiver has refused, until it takes them."""
    return f"{settings.group}.refused"


def all_topics(settings: Settings) -> dict[str, dict[str, str]]:
    """Each topic's name, and the configuration that it is created with."""
    return {
        settings.reviews_topic: {},
        **{topic: {} for topic in alert_topics(settings).values()},
        settings.unscored_topic: {},
        settings.dead_letter_topic: {},
        refused_topic(settings): {},
        tallies_topic(settings): {},
        brand_state_topic(settings): CHANGELOG,
    }


def written_topics(settings: Settings) -> list[str]:
    return [topic for topic in all_topics(settings) if topic != settings.reviews_topic]


def topic_rights(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The ACL operations that a worker needs on each topic."""
    return dict.fromkeys(all_topics(settings), ("Read", "Write")) | {
        settings.reviews_topic: ("Read",),
        settings.unscored_topic: ("Write",),
        settings.dead_letter_topic: ("Write",),
    }
