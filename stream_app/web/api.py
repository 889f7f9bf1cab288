"""The public HTTP API: POST /api/score, and on a worker POST /api/reviews."""

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec
from aiohttp import web

from fervor import Classifier
from fervor.errors import FervorError
from fervor.review import Review
from fervor.scored import Row, score_rows
from stream_app.messages.decode import Decoder
from stream_app.messages.paths import MISSING, find
from stream_app.settings import Settings
from stream_app.web.publisher import Publisher

MOST_REVIEWS, MOST_BYTES = 10_000, 8_000_000  # of a request
LARGEST_PUBLISHED = 990_000  # bytes of one review, within Kafka's default limit
QUICK = 250_000  # bytes, which take too little time to be worth a thread


class Batch(msgspec.Struct):
    reviews: list[msgspec.Raw] | None = None  # without them, the body is itself one review
    explain: bool = False


class Results(msgspec.Struct):
    model: str
    results: list[Row]


class Accepted(msgspec.Struct):
    published: int


class Api:
    """`model` gives the one that is in use at the time."""

    def __init__(self, settings: Settings, model: Callable[[], Classifier]) -> None:
        self._model, self._decoder = model, Decoder(settings)
        self._decode_batch = msgspec.json.Decoder(Batch).decode
        paths = {name: getattr(settings, f"{name}_field") for name in Review.__struct_fields__}
        self._moved = {name: path for name, path in paths.items() if name != path}

    async def score(self, request: web.Request) -> web.Response:
        body = await _body(request)
        quick = len(body) < QUICK
        answer = self._score(body) if quick else await asyncio.to_thread(self._score, body)
        return web.Response(body=answer, content_type="application/json")

    async def publish(self, publisher: Publisher, request: web.Request) -> web.Response:
        values, _, _ = await asyncio.to_thread(self._read, await _body(request))
        for number, value in enumerate(values):
            if len(value) > LARGEST_PUBLISHED:
                raise _too_large(f"reviews[{number}] has over {LARGEST_PUBLISHED:,} bytes. Cut it.")
        try:
            await publisher.publish(values)
        except FervorError as error:
            raise web.HTTPServiceUnavailable(
                text=f"{error}\n", headers={"Retry-After": "5"}
            ) from None
        answer = msgspec.json.encode(Accepted(len(values)))
        return web.Response(status=202, body=answer, content_type="application/json")

    def _score(self, body: bytes) -> bytes:
        _, reviews, explain = self._read(body)
        model = self._model()
        return msgspec.json.encode(
            Results(model.version, score_rows(model, reviews, explain=explain))
        )

    def _read(self, body: bytes) -> tuple[list[bytes], list[Review], bool]:
        """Each review as a message and as the worker reads that, and whether to explain."""
        try:
            batch = self._decode_batch(body)
            values = [body.strip()] if batch.reviews is None else list(map(bytes, batch.reviews))
            if len(values) > MOST_REVIEWS:
                raise _too_large(f"Send at most {MOST_REVIEWS:,} reviews at a time.")
            for number, value in enumerate(values):
                if not value.startswith(b"{"):
                    raise ValueError(f"reviews[{number}] is not an object")
            if self._moved:
                values = list(map(self._at_paths, values))
        except (ValueError, RecursionError) as error:
            shape = 'Send JSON like {"reviews": [{"text": "..."}]}.'
            raise web.HTTPBadRequest(text=f"{error}. {shape}\n") from None
        decoded = self._decoder.decode(values)
        for number, rejection in decoded.others.items():
            detail = rejection.detail if rejection else "It is a deletion."
            raise web.HTTPBadRequest(text=f"reviews[{number}] is no review. {detail}\n")
        return values, decoded.reviews, batch.explain

    def _at_paths(self, value: bytes) -> bytes:
        """Copies a field that came under its usual name to where the settings say that it lies."""
        document = msgspec.json.decode(value)
        for name, path in self._moved.items():
            if name in document and find(document, path) is MISSING:
                _put(document, path, document[name])
        return msgspec.json.encode(document)


def _put(document: dict[str, Any], path: str, value: Any) -> None:
    step, dot, rest = path.partition(".")
    if dot and isinstance(document.setdefault(step, {}), dict) and document[step] is not value:
        _put(document[step], rest, value)
    else:
        document[path] = value


async def _body(request: web.Request) -> bytes:
    """A length that is declared too large is refused before anything is read."""
    body, declared = bytearray(), request.content_length or 0
    while max(declared, len(body)) <= MOST_BYTES:
        if request.content.at_eof():
            return bytes(body)
        try:
            body += await request.content.readany()
        except web.RequestPayloadError:
            raise web.HTTPBadRequest(text="The body is cut off, or wrongly compressed.\n") from None
    raise _too_large(f"Send at most {MOST_BYTES:,} bytes at a time.")


def _too_large(message: str) -> web.HTTPException:
    return web.HTTPRequestEntityTooLarge(MOST_BYTES, 0, text=f"{message}\n")
