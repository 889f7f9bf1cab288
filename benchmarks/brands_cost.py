"""What brand monitoring and notifications take from the worker's throughput.

Monitoring's peer is the same worker without it, which this module starts when it is run. A
destination is held against that one too, and against the default worker.
"""

import itertools
import json
import random
import sys
from typing import Any
from unittest import mock

from benchmarks.peer import Line
from benchmarks.worker_rig import messages, rig
from tests.support.receiver import Receiver

BARE = (sys.executable, "-m", "benchmarks.brands_cost")
BACKLOG = 32_000


def run(quick: bool) -> list[Line]:
    lines, numbers = [], itertools.count()
    with Receiver() as receiver, rig(BARE) as bare, rig() as default:
        cases: dict[str, tuple[int, dict[str, Any]]] = {
            "200 brands": (200, {}),
            "5,000 brands": (5000, {}),
            "200 brands, Slack": (200, {"slack_webhook_url": receiver.url}),
            "200 brands, webhook": (200, {"webhook_url": receiver.url, "webhook_secret": "s"}),
        }
        for name, (brands, settings) in cases.items():
            peers = {"the bare worker": bare} | ({"the default one": default} if settings else {})
            with rig(**settings) as full:
                rounds = []
                for _ in range(3 if quick else 9):  # in turns, to meet the same machine
                    values = _backlog(brands, next(numbers))
                    rounds.append([each.work_off(values)[0] for each in (full, *peers.values())])
                    receiver.requests.clear()
            ours, *rates = (BACKLOG * len(s) / sum(s) for s in zip(*rounds[1:], strict=True))
            lines += [
                Line(f"worker with {name}, beside {peer}", "reviews/CPU s", ours, rate, "0.85x")
                for peer, rate in zip(peers, rates, strict=True)
            ]
    return lines


def _backlog(brands: int, number: int) -> list[bytes]:
    chance = random.Random(number)
    return [
        json.dumps(json.loads(value) | {"brand": f"Brand {chance.randrange(brands)}"}).encode()
        for value in messages("medium", BACKLOG, number * BACKLOG)
    ]


if __name__ == "__main__":
    from fervor_cli.main import main
    from stream_app import app
    from stream_app.brands.tally import Tallies

    with (
        mock.patch.object(
            app.FervorApp,
            "install_services",
            lambda it, _: setattr(it.boot_strategy, "enable_kafka", False),
        ),
        mock.patch.object(Tallies, "add", lambda *arguments: None),
    ):
        main(["worker"])
