"""The worker on Avro by a schema registry, beside itself on the same reviews as JSON."""

import json
from datetime import datetime

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import SerializationContext

from benchmarks.peer import Line
from benchmarks.worker_rig import messages, rig
from tests.support.registry import SchemaRegistry

BACKLOGS = {"short": 40_000, "medium": 20_000, "long": 6_000}
TYPES = {
    "id": "string",
    "text": "string",
    "brand": ["null", "string"],
    "time": {"type": "long", "logicalType": "timestamp-millis"},
    "rating": ["null", "int"],
}
FIELDS = [{"name": name, "type": kind} for name, kind in TYPES.items()]
SCHEMA = json.dumps({"type": "record", "name": "Review", "fields": FIELDS})


def run(quick: bool) -> list[Line]:
    lines, sent = [], 0
    with SchemaRegistry() as registry, rig(schema_registry_url=registry.url) as worker:
        by_topic = {"subject.name.strategy": lambda context, name: f"{context.topic}-value"}
        write = AvroSerializer(SchemaRegistryClient({"url": registry.url}), SCHEMA, conf=by_topic)

        def as_avro(value: bytes) -> bytes:
            review = json.loads(value)
            review["time"] = datetime.fromisoformat(review["time"])
            return write(review, SerializationContext("reviews", "value"))

        for length, count in BACKLOGS.items():
            turns, avro, plain = 1 if quick else 3, 0.0, 0.0
            for _ in range(turns):
                avro += worker.work_off(list(map(as_avro, messages(length, count, sent))))[0]
                plain += worker.work_off(messages(length, count, sent + count))[0]
                sent += 2 * count
            rates = turns * count / avro, turns * count / plain
            lines.append(Line(f"worker on Avro, {length}", "reviews/CPU s", *rates, "0.5x"))
        lines.append(
            Line("worker on Avro, peak memory", "MB", worker.peak_megabytes(), None, "< 450")
        )
    return lines
