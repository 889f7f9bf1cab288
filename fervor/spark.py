"""Scoring a column of a Spark DataFrame: `fervor.spark.score(frame, "text")`."""

import functools
import os
from typing import TYPE_CHECKING

import pyarrow as pa

from fervor import storage
from fervor.arrow import RESULT_SCHEMA
from fervor.classifier import Classifier
from fervor.errors import FervorError

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

_RESULT = "_fervor_result"


def score(
    frame: "DataFrame",
    text: "str | Column" = "text",
    title: "str | Column | None" = None,
    *,
    model: str | os.PathLike[str] | None = None,
) -> "DataFrame":
    """The frame with the columns of `Scores.to_arrow`, but for `text` and `title`.

    Each executor needs Fervor installed, and `model`'s folder at the same path.
    """
    try:
        from pyspark.sql.functions import arrow_udf, col
        from pyspark.sql.pandas.types import from_arrow_schema
    except ImportError as error:
        raise FervorError("Scoring on Spark needs PySpark 4.1. Install fervor[spark].") from error

    # None leaves each executor to find the bundled model in its own installation.
    folder = None if model in (None, "default") else storage.locate(model).absolute()
    version = storage.load(folder)[1]

    @arrow_udf(from_arrow_schema(RESULT_SCHEMA))  # type: ignore[call-overload]
    def results(*columns: pa.Array) -> pa.Array:
        table = _loaded(folder, version).score(*columns).to_arrow().select(RESULT_SCHEMA.names)
        return table.to_struct_array().combine_chunks()

    taken = {name.lower() for name in frame.columns}
    added = [
        col(_RESULT)[name].alias(f"fervor_{name}" if name in taken else name)
        for name in RESULT_SCHEMA.names
    ]
    inputs = [text] if title is None else [text, title]
    return frame.withColumn(_RESULT, results(*inputs)).select("*", *added).drop(_RESULT)


@functools.lru_cache(1)
def _loaded(folder: os.PathLike[str] | None, version: str) -> Classifier:
    """Once in each executor process, as Spark keeps those from one task to the next."""
    model = Classifier.load(folder)
    if model.version != version:
        raise FervorError(
            f"An executor has model {model.version}, and the driver has {version}. "
            "Give every machine the same Fervor and the same model."
        )
    return model
