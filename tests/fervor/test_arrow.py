from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fervor import Classifier
from tests.support.models import random_bundle, random_texts

TEXTS = ["it broke 😡", None, "", *random_texts(1500, longest=9), None]


@pytest.fixture(scope="module")
def model():
    return Classifier(random_bundle())


def null_over_text(texts):
    """A null's slot may still hold bytes."""
    filled = pa.array(["awful" if text is None else text for text in texts])
    return pa.Array.from_buffers(
        pa.string(), len(texts), [pa.array(texts).buffers()[0], *filled.buffers()[1:]]
    )


COLUMNS = {
    "string": pa.array,
    "large string": lambda texts: pa.array(texts, pa.large_string()),
    "string view": lambda texts: pa.array(texts, pa.string_view()),
    "sliced": lambda texts: pa.array(["bad", *texts, "good"], pa.large_string())[1:-1],
    "chunked": lambda texts: pa.chunked_array([texts[:5], [], texts[5:]], pa.string()),
    "dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "null over text": null_over_text,
    "pandas": lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
    "pandas objects": lambda texts: pd.Series(
        [pd.NA if t is None else t for t in texts], dtype="O"
    ),
    "pandas strings": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas categories": lambda texts: pd.Series(texts, dtype="category"),
    "polars": pl.Series,
    "polars categories": lambda texts: pl.Series(texts, dtype=pl.Categorical),
}


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("titled", [False, True])
def test_a_column_scores_as_its_texts_do(model, kind, titled):
    titles = TEXTS[::-1] if titled else None
    scores = model.score(COLUMNS[kind](TEXTS), titles and COLUMNS[kind](titles), explain=True)
    assert scores.to_arrow().equals(model.score(TEXTS, titles, explain=True).to_arrow())


@pytest.mark.parametrize("column", [pa.nulls(2), pd.Series([np.nan] * 2), pl.Series([None] * 2)])
def test_a_column_with_no_values_is_empty_texts(model, column):
    assert model.score(column).reasons.tolist() == ["empty"] * 2
    assert len(model.score(column[:0]).to_arrow()) == 0


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_a_whole_table_is_refused_with_the_fix(model, frame):
    with pytest.raises(TypeError, match=r'frame\["text"\]'):
        model.score(frame({"text": ["it broke"]}))


def test_a_column_of_numbers_is_refused(model):
    with pytest.raises(TypeError, match="holds int64"):
        model.score(pd.Series([1, 5]))


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_the_buffers_of_a_string_array_score_as_it_does(model, kind):
    texts = pa.array(TEXTS, kind)
    _, offsets, data = texts.buffers()
    assert model.score_utf8(data, offsets).labels.tolist() == model.score(texts).labels.tolist()


def test_a_table_has_each_texts_results(model):
    scores = model.score(["it was awful \ud83d", None], ["so bad", None], explain=True)
    first, second = scores.to_arrow().to_pylist()
    assert first == {
        "text": "it was awful ?",
        "label": scores.labels[0],
        "p_very_negative": scores.very_negative[0],
        "p_very_positive": scores.very_positive[0],
        "reason": None,
        "language": None,
        "themes": [],
        "urgent": [],
        "title": "so bad",
        "evidence": msgspec.to_builtins(scores.evidence([0])[0]),
    }
    assert (second["label"], second["reason"], second["p_very_negative"]) == (
        "unscored",
        "empty",
        None,
    )


@pytest.mark.parametrize("heading", ["Polars", "DuckDB"])
def test_the_documented_example_runs(heading):
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    example = page.split(f"### {heading}\n\n```python")[1].split("```")[0]
    names = {}
    exec(example, names)
    assert names["scored"]["label"].to_list() == ["very_negative", "unscored"]
