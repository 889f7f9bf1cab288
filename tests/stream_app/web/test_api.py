"""Every answer in here is also checked against the API's own description."""

import asyncio
import contextlib
import dataclasses
import json
import urllib.request

import jsonschema
import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from openapi_spec_validator import validate

from fervor import Classifier
from fervor_cli.process import WORKER, WorkerProcess, free_port
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings
from stream_app.web import api, publisher, server
from tests.support.command import fervor
from tests.support.stream import ANGRY, GLAD, MILD

REVIEWS = [
    {"text": ANGRY, "id": "1", "brand": "Acme", "rating": 1, "time": "2025-03-01T10:00:00+00:00"},
    {"text": "The parcel caught fire.", "title": "Look out", "url": "https://example.com/2"},
    {"text": GLAD},
    {"text": MILD},
    {"text": "👍👍"},
]


@pytest.fixture(scope="module")
def classifier(model):
    return Classifier.load(model)


@pytest.fixture
def serving(classifier):
    """Starts the API, and gives a function that posts to it and returns the status and body."""
    with asyncio.Runner() as runner, contextlib.ExitStack() as stack:

        async def start(settings, cluster):
            application = web.Application()
            server.install(application, settings, lambda: classifier, cluster)
            await (client := TestClient(TestServer(application))).start_server()
            stack.callback(lambda: runner.run(client.close()))
            headers = {"Authorization": f"Bearer {settings.web_token}"}
            return client, await (await client.get("/api/openapi.json", headers=headers)).json()

        def serving(stream=None, **changes):
            settings = dataclasses.replace(stream.settings if stream else Settings(), **changes)
            client, described = runner.run(start(settings, stream and Cluster(settings)))

            async def ask(path, body, **options):
                data = json.dumps(body) if isinstance(body, dict | list) else body
                response = await client.post(path, data=data, **options)
                promised = described["paths"][path]["post"]["responses"][str(response.status)]
                answer = await (response.json() if response.ok else response.text())
                schema = promised["content"][response.content_type]["schema"]
                jsonschema.validate(answer, described | schema)
                return response.status, answer

            def post(*arguments, **options):
                return runner.run(ask(*arguments, **options))

            post.described, post.router = described, client.app.router
            return post

        yield serving


@pytest.mark.parametrize("on_a_worker", [False, True])
def test_the_description_is_valid_and_has_exactly_the_routes(serving, embedded_stream, on_a_worker):
    post = serving(embedded_stream if on_a_worker else None)
    validate(post.described)
    served = {
        (r.resource.canonical, r.method.lower()) for r in post.router.routes() if r.method != "HEAD"
    }
    assert served == {
        (path, m) for path, methods in post.described["paths"].items() for m in methods
    }
    assert ("/api/reviews" in post.described["paths"]) == on_a_worker
    body = post.described["paths"]["/api/score"]["post"]["requestBody"]["content"]
    jsonschema.validate({"reviews": REVIEWS}, post.described | body["application/json"]["schema"])


@pytest.mark.parametrize("explain", [False, True])
def test_the_results_are_the_rows_of_the_score_command(
    serving, classifier, model, tmp_path, explain
):
    (file := tmp_path / "reviews.jsonl").write_text("\n".join(map(json.dumps, REVIEWS)))
    printed = fervor("score", file, "--model", model, "--format", "jsonl", *["--explain"] * explain)
    rows = list(map(json.loads, printed.stdout.splitlines()))
    answer = serving()("/api/score", {"reviews": REVIEWS, "explain": explain})
    assert answer == (200, {"model": classifier.version, "results": rows})
    assert (rows[1]["themes"], rows[1]["urgent"]) == (["delivery"], ["safety"])


def test_a_bad_request_is_told_what_is_wrong(serving):
    post = serving()
    for body, cause in [
        (b"{", "Send JSON like"),
        (b'{"reviews": [{"text": "\xff"}]', "Send JSON like"),
        (b'{"reviews": ' + b"[" * 100_000, "Send JSON like"),
        ({"reviews": [{"text": "Fine"}, "Fine"]}, "reviews[1] is not an object"),
        ({"reviews": [{"body": "Fine"}]}, "There is no field 'text'"),
        ({"reviews": [{"text": 5}]}, "not a string"),
    ]:
        status, answer = post("/api/score", body)
        assert status == 400 and cause in answer
    assert post("/api/score", b"no gzip" * 9, headers={"Content-Encoding": "gzip"})[0] == 400
    assert post("/api/score", {"reviews": []})[1]["results"] == []


def test_the_limits_are_those_stated_whether_or_not_a_length_is_declared(serving):
    post = serving()
    most = [{"text": f"Review number {n} is fine"} for n in range(api.MOST_REVIEWS)]
    assert len(post("/api/score", {"reviews": most})[1]["results"]) == api.MOST_REVIEWS
    assert post("/api/score", {"reviews": [*most, most[0]]})[0] == 413

    async def chunks(size):
        yield b'{"text": "Fine"}'
        yield b" " * (size - 16)

    assert post("/api/score", chunks(api.MOST_BYTES))[0] == 200
    assert post("/api/score", chunks(api.MOST_BYTES + 1))[0] == 413
    assert post("/api/score", b"", headers={"Content-Length": str(10**12)})[0] == 413


def test_the_pages_rules_say_who_gets_in(serving):
    post, body = serving(web_token="sesame"), {"reviews": REVIEWS}
    token = {"Authorization": "Bearer sesame"}
    assert post("/api/score", body)[0] == 401
    assert post("/api/score", body, headers=token)[0] == 200
    assert post("/api/score", body, headers=token | {"Origin": "https://other.example"})[0] == 403


def test_reviews_are_on_the_topic_by_the_answer_and_a_refused_request_leaves_none(serving, stream):
    post = serving(stream)
    assert post("/api/reviews", {"reviews": [*REVIEWS, {"text": []}]})[0] == 400
    assert post("/api/reviews", {"reviews": [*REVIEWS, {"text": "a" * 10**6}]})[0] == 413
    assert post("/api/reviews", {"reviews": REVIEWS}) == (202, {"published": len(REVIEWS)})
    found = stream.read(stream.settings.reviews_topic)
    assert sorted(found, key=str) == sorted(REVIEWS, key=str)


def test_fields_are_put_where_the_settings_say_and_a_webhook_may_send_one_review(serving, stream):
    post = serving(stream, text_field="payload.body", brand_field="shop")
    webhook, usual = {"payload": {"body": GLAD}, "shop": "A"}, {"text": ANGRY, "brand": "B"}
    assert post("/api/reviews", webhook)[0] == post("/api/reviews", {"reviews": [usual]})[0] == 202
    found = {(r["payload"]["body"], r["shop"]) for r in stream.read(stream.settings.reviews_topic)}
    results = post("/api/score", {"reviews": [webhook, usual]})[1]["results"]
    assert found == {(r["text"], r["brand"]) for r in results} == {(GLAD, "A"), (ANGRY, "B")}


def test_what_kafka_does_not_confirm_is_not_accepted(serving, embedded_stream, monkeypatch):
    monkeypatch.setitem(publisher.OPTIONS, "message.timeout.ms", 300)
    post = serving(embedded_stream)
    embedded_stream.broker.go_down()
    status, answer = post("/api/reviews", {"reviews": REVIEWS})
    assert status == 503 and "Send them again" in answer


def test_serve_needs_no_kafka(tmp_path):
    settings = Settings(web_port=free_port(), broker=f"127.0.0.1:{free_port()}")
    with WorkerProcess(settings, tmp_path / "log", (*WORKER[:-1], "serve")) as served:
        body = json.dumps({"reviews": [{"text": ANGRY}]}).encode()
        with urllib.request.urlopen(f"{served.wait_until_ready().url}/api/score", body) as answer:
            assert json.load(answer)["results"][0]["label"] == "very_negative"
        assert served.stop() == 0
