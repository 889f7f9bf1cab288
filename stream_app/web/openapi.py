"""The API's description. Its schemas come from the types that the code uses."""

from importlib.metadata import version
from typing import Annotated, Any

import msgspec

from fervor.review import Review
from stream_app.web.api import LARGEST_PUBLISHED, MOST_BYTES, MOST_REVIEWS, Accepted, Results
from stream_app.web.publisher import PATIENCE

REFUSALS = {
    "400": "The body is not such JSON, or one of its reviews is none. The answer says which.",
    "401": "The server has a web_token, and the request lacks it.",
    "403": "Another site sent it, or the server is off loopback and has no web_token.",
    "413": f"Over {MOST_REVIEWS:,} reviews, or over {MOST_BYTES:,} bytes.",
}
PUBLISHING_REFUSALS = {
    "413": f"{REFUSALS['413']} Or one review has over {LARGEST_PUBLISHED:,} bytes.",
    "503": f"Kafka did not confirm them all in {PATIENCE} seconds. It may have taken some.",
}


class Reviews(msgspec.Struct):
    """A field is also read from where the field settings say that it lies."""

    reviews: Annotated[list[Review], msgspec.Meta(max_length=MOST_REVIEWS)]
    explain: Annotated[bool, msgspec.Meta(description="Add `evidence` to results.")] = False


def describe(*, publishing: bool) -> dict[str, Any]:
    (reviews, review, results, accepted), schemas = msgspec.json.schema_components(
        [Reviews, Review, Results, Accepted], ref_template="#/components/schemas/{name}"
    )

    def post(name: str, summary: str, answers: dict[str, Any]) -> dict[str, Any]:
        body = {"required": True, "content": _json({"anyOf": [reviews, review]})}
        responses = _texts(REFUSALS) | answers
        operation = {"summary": summary, "requestBody": body, "responses": responses}
        return {"post": {"operationId": name} | operation}

    scored = {"description": "A result for each review, in order.", "content": _json(results)}
    itself = {"description": "This description.", "content": _json({"type": "object"})}
    paths = {
        "/api/score": post("score", "Score reviews, and keep nothing.", {"200": scored}),
        "/api/openapi.json": {"get": {"operationId": "describe", "responses": {"200": itself}}},
    }
    if publishing:
        confirmed = {"description": "Kafka has confirmed them all.", "content": _json(accepted)}
        answers = {"202": confirmed} | _texts(PUBLISHING_REFUSALS)
        paths["/api/reviews"] = post("publish", "Put reviews on the review topic.", answers)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Fervor", "version": version("fervor")},
        "paths": paths,
        "security": [{"token": []}, {}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _texts(descriptions: dict[str, str]) -> dict[str, Any]:
    content = {"text/plain": {"schema": {"type": "string"}}}
    return {code: {"description": text, "content": content} for code, text in descriptions.items()}
