"""The worker's peers: a bare batch loop with `json` and fastText, and two that only pass on.

python -m benchmarks.worker_peer [FASTTEXT_MODEL | --keyed], with a worker's variables
"""

import json
import os
import sys
from typing import Any

from confluent_kafka import Consumer, Producer

from benchmarks.peer import for_fasttext

NEGATIVE, POSITIVE = (os.environ[f"FERVOR_VERY_{end}_TOPIC"] for end in ("NEGATIVE", "POSITIVE"))
TOPICS = {"__label__1": NEGATIVE, "__label__5": POSITIVE}


def main(argument: str | None = None) -> None:
    import fasttext

    keyed = argument == "--keyed"
    model = fasttext.load_model(argument) if argument and not keyed else None
    connection = {"bootstrap.servers": os.environ["FERVOR_BROKER"], "socket.nagle.disable": True}
    producer = Producer(connection)
    consumer = Consumer(
        connection
        | {
            "group.id": os.environ["FERVOR_GROUP"],
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "fetch.queue.backoff.ms": 10,
        }
    )
    consumer.subscribe([os.environ["FERVOR_REVIEWS_TOPIC"]])
    while True:
        if (first := consumer.poll(1)) is None:
            continue
        messages: list[Any] = [first, *consumer.consume(1999, 0)]
        if model:
            reviews = [json.loads(message.value()) for message in messages]
            labels, probabilities = model.predict([for_fasttext(r["text"]) for r in reviews])
            for review, (label,), (probability,) in zip(
                reviews, labels, probabilities, strict=True
            ):
                if label in TOPICS:
                    alert = {"label": label, "probability": float(probability), "review": review}
                    producer.produce(TOPICS[label], json.dumps(alert), review["brand"])
        elif keyed:  # over the same partitions as alerts, each of which costs a request
            for message in messages:
                topic, value = (NEGATIVE, POSITIVE)[message.offset() % 2], message.value()
                producer.produce(topic, b'{"review":%s}' % value, json.loads(value)["brand"])
        else:
            for message in messages:
                producer.produce(POSITIVE, b'{"review":%s}' % message.value())
        producer.flush()
        consumer.commit(asynchronous=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
