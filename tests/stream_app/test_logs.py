import logging

from stream_app.logs import Throttle


def test_a_client_that_repeats_itself_is_heard_once_in_ten_seconds():
    throttle = Throttle()

    def heard(name, message, second):
        return throttle.filter(
            logging.makeLogRecord({"name": name, "msg": message, "created": second})
        )

    assert [heard("librdkafka", f"FAIL after {n} s", n) for n in (0, 1, 9, 10)] == [1, 0, 0, 1]
    assert heard("librdkafka", "OFFSET reset", 11)
    assert all(heard("stream_app.scoring", "Refused", 11) for _ in range(2))
