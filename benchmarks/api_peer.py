"""The peer of POST /api/score: FastAPI, uvicorn (with uvloop and httptools) and fastText.

Its route is `async` and declares its answer's type, which is FastAPI's quickest way.
"""

import os
import sys

import fasttext
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks.peer import for_fasttext

app, model = FastAPI(), fasttext.load_model(sys.argv[1])


class Review(BaseModel):
    text: str


class Batch(BaseModel):
    reviews: list[Review]


class Result(BaseModel):
    text: str
    label: str
    probability: float


class Results(BaseModel):
    model: str
    results: list[Result]


@app.post("/api/score")
async def score(batch: Batch) -> Results:
    texts = [review.text for review in batch.reviews]
    labels, chances = model.predict([for_fasttext(text) for text in texts])
    found = zip(texts, labels, chances, strict=True)
    results = [Result(text=text, label=label[0], probability=p[0]) for text, label, p in found]
    return Results(model="fasttext", results=results)


@app.get("/readyz")
async def ready() -> str:
    return "ok"


uvicorn.run(app, port=int(os.environ["FERVOR_WEB_PORT"]), access_log=False)
