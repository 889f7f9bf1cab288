"""Avro and Protobuf values in Confluent's format, turned into JSON by the registry's schemas."""

import functools
import io
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import fastavro
import msgspec
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError

from fervor.errors import FervorError
from stream_app.messages.parse import (
    CONFLUENT_HEADER,
    Rejection,
    TryAgainLater,
    has_confluent_header,
)
from stream_app.settings import Settings

TIMEOUT = 5  # seconds, which is well within the time that the worker may stall
NO_SUCH_SCHEMA = 40403  # the registry's own code: a 404 without it may be a proxy's
_encode = msgspec.json.Encoder(decimal_format="number").encode


class Registry:
    def __init__(self, settings: Settings) -> None:
        try:
            self._client = SchemaRegistryClient(_configuration(settings))
        except (ValueError, OSError) as error:
            raise FervorError(f"The schema registry's settings do not work: {error}") from None
        self._reader = functools.lru_cache(1000)(self._make_reader)

    def as_json(self, values: Sequence[bytes | None]) -> list[bytes | Rejection | None]:
        """Each value is read by its writer's schema, so schemas can evolve in any way."""
        converted: list[bytes | Rejection | None] = list(values)
        refused: dict[int, Rejection] = {}  # so that a batch asks once for an unknown schema
        for row, value in enumerate(values):
            if not value or not has_confluent_header(value):
                continue
            id = int.from_bytes(value[1:CONFLUENT_HEADER])
            try:
                converted[row] = refused.get(id) or self._reader(id)(value[CONFLUENT_HEADER:])
            except Rejection as rejection:
                converted[row] = refused[id] = rejection.detached()
            except TryAgainLater:
                raise
            except Exception as error:  # the decoders raise all kinds, and may quote the value
                detail = f"The value does not fit schema {id} ({type(error).__name__})."
                converted[row] = Rejection("avro_or_protobuf", detail)
        return converted

    def _make_reader(self, id: int) -> Callable[[bytes], bytes]:
        try:
            schema = self._client.get_schema(id, fmt="serialized")
            if not schema.schema_str:
                raise ValueError("the answer holds no schema")
            parts = dict(self._imports(schema, set()))
        except Exception as error:
            if isinstance(error, SchemaRegistryError) and error.error_code == NO_SUCH_SCHEMA:
                raise Rejection("avro_or_protobuf", f"The registry has no schema {id}.") from None
            self._client.clear_caches()  # it keeps even an empty answer
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            raise TryAgainLater(
                f"the schema registry does not give schema {id} ({cause})"
            ) from None
        if schema.schema_type == "JSON":
            return bytes
        if schema.schema_type == "PROTOBUF":
            from stream_app.messages.protobuf import protobuf_reader as make  # slow to import
        else:
            make = _avro_reader
        try:
            read = make(schema.schema_str, parts)
        except Exception as error:
            detail = f"Schema {id} cannot be read ({type(error).__name__}: {str(error)[:200]})."
            raise Rejection("avro_or_protobuf", detail) from None
        return lambda body: _encode(read(body))

    def _imports(self, schema: Schema, seen: set[str]) -> Iterator[tuple[str, str]]:
        """The name and text of each schema that this one refers to, after those that it needs."""
        for reference in schema.references or ():
            if (name := str(reference.name)) not in seen:
                seen.add(name)
                part = self._client.get_version(
                    str(reference.subject), reference.version or 1, deleted=True, fmt="serialized"
                ).schema
                yield from self._imports(part, seen)
                yield name, part.schema_str or ""


def _configuration(settings: Settings) -> dict[str, Any]:
    urls = [urlsplit(url.strip()) for url in (settings.schema_registry_url or "").split(",")]
    if not all(url.scheme in ("http", "https") and url.hostname for url in urls):
        raise ValueError("schema_registry_url must start with http:// or https://")
    user = settings.schema_registry_username or unquote(urls[0].username or "")
    password = settings.schema_registry_password or unquote(urls[0].password or "")
    options = {
        # Without any password, as the client logs each URL.
        "url": ",".join(u._replace(netloc=u.netloc.rpartition("@")[2]).geturl() for u in urls),
        "basic.auth.user.info": f"{user}:{password}" if user else None,
        "ssl.ca.location": settings.schema_registry_ca_file or settings.tls_ca_file,
        "ssl.certificate.location": settings.tls_cert_file,
        "ssl.key.location": settings.tls_key_file,
        "ssl.key.password": settings.tls_key_password,
        "timeout": TIMEOUT / len(urls),
        "max.retries": 0,  # the worker tries again, and reports its health meanwhile
    }
    return {name: value for name, value in options.items() if value is not None}


def _avro_reader(text: str, imports: dict[str, str]) -> Callable[[bytes], Any]:
    def parse(hook: Callable[[dict], dict]) -> Any:
        named: dict[str, Any] = {}
        parts = (json.loads(part, object_hook=hook) for part in (*imports.values(), text))
        return [fastavro.parse_schema(part, named) for part in parts][-1]

    typed, plain = (
        parse(dict),
        parse(lambda node: {k: v for k, v in node.items() if k != "logicalType"}),
    )

    def read(body: bytes) -> Any:
        try:
            record = fastavro.schemaless_reader(stream := io.BytesIO(body), typed, None)
        except (ValueError, OverflowError):  # a wild time or UUID must not cost its review
            record = fastavro.schemaless_reader(stream := io.BytesIO(body), plain, None)
        if stream.read(1):
            raise ValueError("bytes are left over")
        return record

    return read
