import msgspec

from tests.support.inbox import alert, spike


def test_an_alert_that_repeats_is_there_once_and_stays_handled(store):
    store.add(alert(1), alert(1), spike("s"), spike("s"))
    store.mark(alert(1))
    store.add(alert(1), spike("s"))
    assert (store.ids(), store.ids(status="handled")) == (["s"], ["1"])


def test_a_review_that_a_new_model_labels_otherwise_is_open_once_or_stays_handled(store):
    store.add(alert("open"), alert("done"))
    store.mark(alert("done"))
    store.add(alert("open", label="very_positive"), alert("done", label="very_positive"))
    assert store.ids() == store.ids(label="very_positive") == ["open"]


def test_a_review_that_a_new_model_finds_urgent_is_open_again(store):
    first = alert("same"), alert("other", label="very_positive")
    store.add(*first)
    store.mark(*first)
    store.add(alert("same", urgent=("fraud",)), alert("other", label="neither", urgent=("abuse",)))
    assert sorted(store.ids(urgent="any")) == sorted(store.ids()) == ["other", "same"]
    assert store.ids(status="all", search="same") == ["same"]


def test_odd_values_from_another_program_stop_nothing(store):
    store.add(
        msgspec.structs.replace(alert("bad id"), alert_id="\0" * 5000),
        alert("odd", label="rude", time="soon", language="\0" * 5000, themes=("weather",)),
        alert("future", time="9999-01-01T00:00:00Z"),
        raised=1_800_000_000,
    )
    assert [item.time for item in store.items(sort="time")] == [1_800_000_000, 1_700_000_000]
