"""Logs go to standard error: lines for a person on a terminal, JSON anywhere else."""

import json
import logging
import sys
from datetime import UTC, datetime

# Below a warning, these log whole messages, and so review text.
LIBRARIES = ("aiohttp", "aiokafka", "asyncio", "faust", "librdkafka", "mode", "numba")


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


def set_up(level: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler.setFormatter(plain if sys.stderr.isatty() else JsonFormatter())
    # Faust warns of this for each topic, though all are there by then.
    handler.addFilter(lambda record: "Topic creation disabled" not in str(record.msg))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in LIBRARIES:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
