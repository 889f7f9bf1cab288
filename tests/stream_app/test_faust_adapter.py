"""Faust's private members can change in any release. An override of one that is gone is silent."""

import inspect
from types import SimpleNamespace

import faust
import pytest
from aiokafka import AIOKafkaConsumer
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from stream_app import faust_adapter


@pytest.mark.parametrize(
    ("ours", "name"),
    [
        (faust_adapter.App, "_create_directories"),
        (faust_adapter.Worker, "_crash"),
        (faust_adapter.Worker, "_schedule_shutdown"),
        (faust_adapter.Recovery, "_wait"),
        (faust_adapter.Consumer, "_new_offset"),
        (faust_adapter.Consumer, "_add_gap"),
        (faust_adapter.Consumer, "_new_consumer_thread"),
        (faust_adapter.ConsumerThread, "_create_worker_consumer"),
        (faust_adapter.ConsumerThread, "_commit"),
        (faust_adapter.ConsumerThread, "getmany"),
        (faust_adapter.ConsumerThread, "verify_event_path"),
    ],
)
def test_each_override_replaces_a_method_with_the_same_parameters(ours, name):
    own, theirs = (inspect.signature(getattr(kind, name)) for kind in (ours, ours.__base__))
    assert name in vars(ours)
    assert list(own.parameters) == list(theirs.parameters)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (faust.Worker, "_starting_fut"),
        (faust.Worker, "_signal_stop_future"),
        (driver.AIOKafkaConsumerThread, "_ensure_consumer"),
        (faust.tables.TableManager, "_recovery"),
        (driver.Consumer, "_thread"),
        (driver.Consumer, "_acked"),
        (driver.Consumer, "_acked_index"),
        (AIOKafkaConsumer, "_isolation_level"),
        (AIOKafkaConsumer, "_fetch_max_wait_ms"),
        (AIOKafkaConsumer, "_consumer_timeout"),
    ],
)
def test_each_borrowed_member_is_still_in_use(kind, name):
    ancestors = [each for each in kind.__mro__ if each is not object]
    assert any(f"self.{name}" in inspect.getsource(each) for each in ancestors)


def test_only_the_changelog_is_fetched_until_a_rebalance_is_over():
    app = SimpleNamespace(rebalancing=True, tables=SimpleNamespace(changelog_topics={"state"}))
    state, tallies, paused = TP("state", 0), TP("tallies", 0), TP("tallies", 1)
    fetchable = faust_adapter.Fetchable(app, {state, tallies})
    assert [tp in fetchable for tp in (state, tallies, paused)] == [True, False, False]
    app.rebalancing = False
    assert [tp in fetchable for tp in (state, tallies, paused)] == [True, True, False]
