"""The embedded broker: librdkafka's mock cluster, which speaks Kafka's protocol on loopback.

It lives in memory, and silently drops a partition's oldest messages beyond about 5 MB.
"""

import ctypes
from collections.abc import Iterable, Sequence
from ctypes import c_char_p, c_int, c_int16, c_size_t, c_void_p
from importlib.metadata import files
from typing import Any, Self

import confluent_kafka.cimpl

NODE = 1
PRODUCE, OFFSET_COMMIT = 0, 8  # kinds of request, as Kafka's protocol numbers them

_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "conf_new": (c_void_p,),
    "conf_set": (c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_size_t),
    "new": (c_void_p, c_int, c_void_p, c_char_p, c_size_t),
    "destroy": (None, c_void_p),
    "mock_cluster_new": (c_void_p, c_void_p, c_int),
    "mock_cluster_destroy": (None, c_void_p),
    "mock_cluster_bootstraps": (c_char_p, c_void_p),
    "mock_topic_create": (c_int, c_void_p, c_char_p, c_int, c_int),
    "mock_partition_set_leader": (c_int, c_void_p, c_char_p, c_int, c_int),
    "mock_group_initial_rebalance_delay_ms": (None, c_void_p, c_int),
    "mock_broker_set_down": (c_int, c_void_p, c_int),
    "mock_broker_set_up": (c_int, c_void_p, c_int),
    "mock_push_request_errors_array": (None, c_void_p, c_int16, c_size_t, c_void_p),
    "mock_clear_request_errors": (None, c_void_p, c_int16),
}


class EmbeddedBroker:
    """Runs on a thread of this process, from its making until `close`."""

    def __init__(self, topics: Iterable[str], partitions: int) -> None:
        self._library = _librdkafka()
        conf = self._call("conf_new")
        self._call("conf_set", conf, b"log_level", b"0", None, 0)
        self._host = self._call("new", 0, conf, None, 0)  # a mock cluster needs a client to live in
        self._cluster = self._call("mock_cluster_new", self._host, 1)
        if not self._cluster:
            raise OSError("The embedded broker cannot listen on 127.0.0.1.")
        self.address: str = self._mock("cluster_bootstraps").decode()
        self._mock("group_initial_rebalance_delay_ms", 0)
        for topic in topics:
            self.create_topic(topic, partitions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._mock("cluster_destroy")
        self._call("destroy", self._host)

    def create_topic(self, topic: str, partitions: int) -> None:
        self._mock("topic_create", topic.encode(), partitions, 1)

    def go_down(self) -> None:
        """Drops every connection and takes no new one. Messages and offsets are kept."""
        self._mock("broker_set_down", NODE)

    def come_back(self) -> None:
        self._mock("broker_set_up", NODE)

    def set_leaderless(self, topic: str, partition: int, leaderless: bool = True) -> None:
        self._mock("partition_set_leader", topic.encode(), partition, -1 if leaderless else NODE)

    def refuse(self, request: int, errors: Sequence[int]) -> None:
        """Answers the next requests of this kind with these Kafka error codes, one each."""
        codes = (c_int * len(errors))(*errors)
        self._mock("push_request_errors_array", request, len(errors), codes)

    def stop_refusing(self, request: int) -> None:
        self._mock("clear_request_errors", request)

    def _mock(self, name: str, *arguments: Any) -> Any:
        return self._call(f"mock_{name}", self._cluster, *arguments)

    def _call(self, name: str, *arguments: Any) -> Any:
        function = getattr(self._library, f"rd_kafka_{name}")
        function.restype, *function.argtypes = _SIGNATURES[name]
        return function(*arguments)


def _librdkafka() -> ctypes.CDLL:
    """The copy inside the wheel, or else the one that the extension module is linked to."""
    bundled = (
        f.locate() for f in files("confluent-kafka") or () if f.name.startswith("librdkafka")
    )
    return ctypes.CDLL(str(next(bundled, confluent_kafka.cimpl.__file__)))
