import json
import logging
import ssl
from datetime import UTC, date, datetime
from decimal import Decimal

import msgspec
import pytest
import trustme
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import descriptor_pool, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from fervor.errors import FervorError
from stream_app.messages.decode import Decoder
from stream_app.messages.parse import TryAgainLater
from stream_app.settings import Settings
from tests.support.registry import SchemaRegistry
from tests.support.stream import ANGRY, wait_until

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
TOPIC = SerializationContext("reviews", "value")
BY_TOPIC = {"subject.name.strategy": lambda context, name: f"{context.topic}-value"}
PROTOS = [
    """name: "shop.proto" package: "shops" syntax: "proto3"
    message_type { name: "Shop" field { name: "shop_name" number: 1 type: TYPE_STRING } }""",
    """name: "review.proto" package: "shops" syntax: "proto3"
    dependency: ["shop.proto", "google/protobuf/timestamp.proto"]
    message_type { name: "Short" field { name: "text" number: 7 type: TYPE_STRING } }
    message_type { name: "Event" nested_type {
        name: "Review"
        field { name: "text" number: 1 type: TYPE_STRING }
        field { name: "id" number: 2 type: TYPE_INT64 }
        field { name: "time" number: 3 type_name: ".google.protobuf.Timestamp" }
        field { name: "shop" number: 4 type_name: ".shops.Shop" }
    } }""",
]


@pytest.fixture
def registry():
    with SchemaRegistry() as registry:
        yield registry


def record(name="Review", **types):
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"type": "record", "name": name, "fields": fields}


def avro(registry, schema, value, references=(), **options):
    client = SchemaRegistryClient({"url": registry.url, **options})
    schema = Schema(json.dumps(schema), "AVRO", list(references))
    return AvroSerializer(client, schema, conf=BY_TOPIC)(value, TOPIC)


def angry(registry, **options):
    return avro(registry, record(text="string"), {"text": ANGRY}, **options)


def decoded(registry, values, **changes):
    settings = Settings(**{"schema_registry_url": registry.url, **changes})
    reviews, _, others = Decoder(settings).decode(values)
    return msgspec.to_builtins(reviews), others


def test_each_version_of_a_schema_is_read_and_asked_for_once(registry):
    later = record(id="long", text=["null", "string"], brand="string", photo="bytes")
    values = [
        angry(registry),
        avro(registry, later, {"id": 7, "text": None, "brand": "Acme", "photo": b"\xff"}),
        b'{"text": "Plain JSON"}',
    ]
    expected = [{"text": ANGRY}, {"text": "", "id": "7", "brand": "Acme"}, {"text": "Plain JSON"}]
    assert decoded(registry, [*values, None, *values]) == (expected * 2, {3: None})
    assert registry.lookups == 2


@pytest.mark.parametrize(
    ("logical", "value", "time"),
    [
        ("timestamp-millis", NOON, "2024-05-01T12:00:00Z"),
        ("timestamp-micros", NOON, "2024-05-01T12:00:00Z"),
        ("timestamp-nanos", int(NOON.timestamp()) * 10**9, NOON.isoformat()),
        ("date", date(2024, 5, 1), "2024-05-01T00:00:00+00:00"),
    ],
)
def test_logical_types(registry, logical, value, time):
    schema = record(
        text="string",
        time={"type": "int" if logical == "date" else "long", "logicalType": logical},
        rating={"type": "bytes", "logicalType": "decimal", "precision": 2, "scale": 1},
    )
    value = avro(registry, schema, {"text": "Hi", "time": value, "rating": Decimal("4.5")})
    (review,), _ = decoded(registry, [value])
    assert (review.get("time"), review["rating"]) == (time, 4.5)


def test_a_wild_time_does_not_cost_its_review(registry):
    schema = record(text="string", time={"type": "long", "logicalType": "timestamp-millis"})
    value = avro(registry, schema, {"text": "Hi", "time": -(2**62)})
    assert decoded(registry, [value]) == ([{"text": "Hi"}], {})


def test_a_debezium_envelope_that_refers_to_its_row(registry):
    row = Schema(json.dumps(record("Row", text="string")), "AVRO")
    SchemaRegistryClient({"url": registry.url}).register_schema("row", row)
    schema = record("Envelope", before=["null", "Row"], after=["null", "Row"], op="string")
    changes = [
        {"before": None, "after": {"text": "Hi"}, "op": "c"},
        {"before": {"text": "Hi"}, "after": None, "op": "d"},
    ]
    values = [avro(registry, schema, c, [SchemaReference("Row", "row", 1)]) for c in changes]
    assert decoded(registry, values) == ([{"text": "Hi"}], {1: None})


def test_protobuf_needs_no_generated_class(registry):
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    for file in PROTOS:
        pool.Add(text_format.Parse(file, FileDescriptorProto()))

    def protobuf(name, **fields):
        kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
        client = SchemaRegistryClient({"url": registry.url})
        return ProtobufSerializer(kind, client, BY_TOPIC)(kind(**fields), TOPIC)

    values = [
        protobuf("shops.Event.Review", text="Hi", id=7, time=NOON, shop={"shop_name": "Acme"}),
        protobuf("shops.Event.Review"),
        protobuf("shops.Short", text="Short"),
    ]
    whole = {"text": "Hi", "id": "7", "brand": "Acme", "time": "2024-05-01T12:00:00Z"}
    found = decoded(registry, values, brand_field="shop.shop_name")
    assert found == ([whole, {"text": ""}, {"text": "Short"}], {})


def test_json_schema(registry):
    client = SchemaRegistryClient({"url": registry.url})
    serialize = JSONSerializer('{"title": "Review", "type": "object"}', client, conf=BY_TOPIC)
    assert decoded(registry, [serialize({"text": "Hi"}, TOPIC)]) == ([{"text": "Hi"}], {})


def test_a_bad_value_is_rejected_alone(registry):
    good = angry(registry)
    reviews, others = decoded(registry, [good[:-9], *[b"\0\0\0\0\x63\x04Hi"] * 9, good])
    assert reviews == [{"text": ANGRY}]
    assert "does not fit schema 1" in others[0].detail
    assert "no schema 99" in others[9].detail
    assert registry.lookups == 2


@pytest.mark.parametrize(
    "failure",
    [
        (None, ""),
        (503, "Busy"),
        (404, "<html>No route"),
        (200, "<html>Log in"),
        (200, {}),
        (403, {}),
    ],
)
def test_a_registry_in_trouble_rejects_nothing(registry, failure):
    value, decoder = angry(registry), Decoder(Settings(schema_registry_url=registry.url))
    registry.failure = failure
    with pytest.raises(TryAgainLater, match="schema 1"):
        decoder.decode([value])
    registry.failure = None
    assert decoder.decode([value]).reviews[0].text == ANGRY


def test_login_and_tls(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    ca, own = str(tmp_path / "ca.pem"), str(tmp_path / "own.pem")
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("fervor.test").private_key_and_cert_chain_pem.write_to_path(own)
    files = {"schema_registry_ca_file": ca, "tls_cert_file": own, "tls_key_file": own}
    login = {"schema_registry_username": "ana", "schema_registry_password": "hush@1"}
    with SchemaRegistry("ana:hush@1", tls) as registry:
        options = {"ssl.ca.location": ca, "ssl.certificate.location": own}
        value = angry(registry, **options, **{"basic.auth.user.info": "ana:hush@1"})
        in_url = {"schema_registry_url": registry.url.replace("//", "//ana:hush%401@")}
        for way in (login, in_url):
            assert decoded(registry, [value], **files, **way) == ([{"text": ANGRY}], {})
        for changes, cause in ((files, "Unauthorized"), (login, "CERTIFICATE_VERIFY_FAILED")):
            with pytest.raises(TryAgainLater, match=cause):
                decoded(registry, [value], **changes)
    assert "schemas/ids" in caplog.text
    assert "hush" not in caplog.text


def test_a_wrong_url_is_refused_at_the_start():
    with pytest.raises(FervorError, match="must start with http"):
        Decoder(Settings(schema_registry_url="registry:8081"))


def test_the_worker_waits_for_an_absent_registry(stream, registry):
    value, registry.failure = angry(registry), (None, "")
    worker = stream.start_worker(schema_registry_url=registry.url)
    stream.send([value] * 3)
    wait_until(lambda: "schema registry does not give" in worker.log.read_text())
    assert not stream.is_done()
    registry.failure = None
    stream.wait_until_done()
    assert [alert["review"]["text"] for alert in stream.alerts()] == [ANGRY] * 3
    assert not stream.messages(stream.settings.dead_letter_topic)
