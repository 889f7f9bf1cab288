"""Logs go to standard error: lines for a person on a terminal, JSON anywhere else."""

import json
import logging
import sys
from datetime import UTC, datetime

# Below a warning, these log whole messages, and so review text.
LIBRARIES = (
    "aiohttp",
    "aiokafka",
    "alembic",
    "asyncio",
    "faust",
    "httpcore",
    "httpx",
    "librdkafka",
    "mode",
    "numba",
)
QUIET = 10  # seconds


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class Throttle(logging.Filter):
    """While the broker is away, each client says so many times a second. Lets one of a kind by."""

    def __init__(self) -> None:
        self._due: dict[tuple[str, object], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "librdkafka":  # its first word is the kind
            kind: object = record.getMessage().partition(" ")[0]
        elif record.name.startswith("aiokafka"):
            kind = record.lineno
        else:
            return True
        if record.created < self._due.get((record.name, kind), 0):
            return False
        self._due[record.name, kind] = record.created + QUIET
        return True


def set_up(level: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler.setFormatter(plain if sys.stderr.isatty() else JsonFormatter())
    # Faust warns of this for each topic, though all are there by then.
    handler.addFilter(lambda record: "Topic creation disabled" not in str(record.msg))
    handler.addFilter(Throttle())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in LIBRARIES:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
