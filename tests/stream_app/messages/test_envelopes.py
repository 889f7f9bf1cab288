import subprocess
from pathlib import Path

from fervor_cli.local_kafka import jars
from stream_app.messages.decode import Decoder
from stream_app.settings import Settings
from tests.support.stream import kafka_address, kafka_version


def test_what_kafka_connects_own_converter_writes():
    kafka_address()  # whoever runs the tests on Kafka has its jars, and no others wait for Maven
    command = [*jars.java(kafka_version()), Path(__file__).with_name("ConnectValues.java")]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    values = output.splitlines()[-12:]

    reviews, _, others = Decoder(Settings()).decode(values)
    assert [review.text for review in reviews] == ["It broke"] * 8
    assert others == dict.fromkeys([4, 5, 10, 11])
    for review in reviews[:2]:
        assert (review.id, review.rating, review.time) == ("7", 1.5, "2024-05-01T12:00:00+00:00")
    by_day = Decoder(Settings(time_field="day")).decode(values[:2]).reviews
    assert {review.time for review in by_day} == {"2024-05-01T00:00:00+00:00"}
