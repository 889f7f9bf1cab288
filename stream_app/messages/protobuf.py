"""Protobuf values, read by a schema registry's descriptors, with no generated class."""

import base64
import io
from collections.abc import Callable
from typing import Any

import confluent_kafka.schema_registry.protobuf  # noqa: F401 (loads the types that schemas import)
import fastavro
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto

# Before the message: which of the file's types it is, as a path of indices in Avro's encoding.
INDEX = fastavro.parse_schema("int")
MAIN = "the value's schema"


def protobuf_reader(text: str, imports: dict[str, str]) -> Callable[[bytes], dict[str, Any]]:
    pool = descriptor_pool.DescriptorPool()
    files = {name: base64.b64decode(part) for name, part in (imports | {MAIN: text}).items()}

    def add(name: str) -> FileDescriptorProto:
        """A registry leaves out the well-known files, such as timestamp.proto."""
        data = files.get(name) or descriptor_pool.Default().FindFileByName(name).serialized_pb
        file = FileDescriptorProto.FromString(data)
        file.name = name
        for dependency in file.dependency:
            add(dependency)
        pool.Add(file)
        return file

    main = add(MAIN)

    def read(body: bytes) -> dict[str, Any]:
        stream, names, types = io.BytesIO(body), [main.package], main.message_type
        for index in [_index(stream) for _ in range(_index(stream))] or [0]:
            names.append(types[index].name)
            types = types[index].nested_type
        descriptor = pool.FindMessageTypeByName(".".join(filter(None, names)))
        message = message_factory.GetMessageClass(descriptor).FromString(stream.read())
        # A field that is not set is null, as in Avro.
        return dict.fromkeys(descriptor.fields_by_name) | json_format.MessageToDict(
            message, preserving_proto_field_name=True, descriptor_pool=pool
        )

    return read


def _index(stream: io.BytesIO) -> Any:
    return fastavro.schemaless_reader(stream, INDEX, None)
