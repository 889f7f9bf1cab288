import json
import time
from pathlib import Path

import pytest

from stream_app.inbox import marking, views
from tests.support.command import fervor
from tests.support.inbox import alert, spike


def exported(location):
    result = fervor("inbox", "verdicts", "--database", location)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_step_records_who_and_when_and_a_colleagues_mark_stands(store):
    one, other = alert(1), alert(2)
    store.add(one, other)
    before = time.time()
    store.mark(one, note="Refunded\0")
    assert store.mark(one, other, author="Ben") == [other.alert_id]
    store.mark(one, action="reopened", author="Ben")
    assert store.ids() == ["1"]
    marks = store.read(views.one, one.alert_id).marks
    steps = [(mark.action, mark.author, mark.note) for mark in marks]
    assert steps == [("handled", "Ana", "Refunded\ufffd"), ("reopened", "Ben", "")]
    assert before <= marks[0].time <= marks[1].time <= time.time()
    assert len(store.read(marking.since, marks[0].id)) == 2


def test_the_export_has_each_verdict_that_stands(store, location):
    ironic, undone = alert(1, "Great, lost again.", "very_positive", title="Wow"), alert(2)
    copies = alert(3, "Fine."), alert(4, "Fine.")
    store.add(ironic, undone, *copies, alert(5, "Bad."), spike(1))
    store.mark(ironic, undone, copies[0], spike(1), verdict="very_negative")
    store.mark(undone, action="reopened")
    store.mark(copies[1], verdict="neither")
    store.mark(alert(5, "Bad."))
    found = {(v.get("title"), v["text"], v["label"], v["was"]) for v in exported(location)}
    assert found == {
        ("Wow", "Great, lost again.", "very_negative", "very_positive"),
        (None, "Fine.", "neither", "very_negative"),
    }


def test_an_erased_review_leaves_everything_and_never_comes_back(store, location):
    private, other = alert(1, "My name is Zorblat and I am livid."), alert(2)
    quoted = [private.review, other.review]
    store.add(private, other, spike("before", examples=quoted))
    store.mark(private, verdict="neither", note="Called Zorblat")
    assert fervor("inbox", "erase", "--database", location, private.alert_id).exit_code == 0
    relabelled = alert(1, private.review.text, "very_positive")
    store.add(private, relabelled, spike("after", examples=quoted))
    assert sorted(store.ids(status="all")) == ["2", "after", "before"]
    assert store.ids(status="all", search="zorblat") == exported(location) == []
    left = repr([(bytes(item.message), item.marks) for item in store.items(status="all")])
    assert "Zorblat" not in left + repr(store.read(marking.since, 0))
    assert left.count("Awful.") == 3
    assert "no review with" in fervor("inbox", "erase", "--database", location, "before").output


def test_old_alerts_expire_in_steps_but_not_one_with_a_verdict(store):
    store.add(*map(alert, range(5)), raised=1000)
    store.add(alert("new"), raised=3000)
    store.mark(alert(0), verdict="neither")
    store.mark(alert(1), note="Gone with its alert")
    assert [store.write(marking.expire, 2000, 3) for _ in range(2)] == [True, False]
    assert store.ids(status="all") == store.ids(status="all", search="awful") == ["new", "0"]
    assert len(store.read(marking.since, 0)) == 1


@pytest.mark.parametrize("arguments", [[], ["--database", "mistyped.db"]])
def test_the_command_makes_no_database_of_its_own(arguments):
    assert "--database" in fervor("inbox", "verdicts", *arguments).output
    assert not Path("mistyped.db").exists()
