"""`fervor.spark.score` beside fastText in a pandas UDF: Parquet in, a count of labels out.

Spark runs on one core, and the time is the CPU time of its JVM and its Python processes.
"""

import functools
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import pandas_udf

from benchmarks.peer import Line, fasttext_model, for_fasttext, reviews
from fervor.spark import score

ROWS_A_FILE = 50_000
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
}


def run(quick: bool) -> list[Line]:
    rows = 500_000 if quick else 5_000_000
    texts = [r["text"] for length in ("short", "medium") for r in reviews(length, ROWS_A_FILE // 2)]
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    spark = SparkSession.builder.master("local[1]").config(map=SETTINGS).getOrCreate()
    with tempfile.TemporaryDirectory() as folder, spark:
        for part in range(rows // ROWS_A_FILE):
            pq.write_table(
                pa.table({"text": texts}), Path(folder, f"{part}.parquet"), use_dictionary=False
            )
        ours, theirs = (_cpu_seconds(spark, folder, job) for job in (score, _with_fasttext))
    return [Line(f"{rows:,} short and medium rows", "rows/CPU s", rows / ours, rows / theirs, "2x")]


def _cpu_seconds(spark: SparkSession, folder: str, job: Callable[[DataFrame], DataFrame]) -> float:
    """After one file, so that neither is charged for starting the JVM or loading its model."""
    job(spark.read.parquet(f"{folder}/0.parquet")).groupBy("label").count().collect()
    scored = job(spark.read.parquet(folder))
    before = _childrens_cpu()
    scored.groupBy("label").count().collect()
    return _childrens_cpu() - before


def _childrens_cpu() -> float:
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def _with_fasttext(frame: DataFrame) -> DataFrame:
    predict = pandas_udf(_predict, "label string, probability float")
    return frame.withColumn("result", predict("text")).select("text", "result.*")


def _predict(texts: pd.Series) -> pd.DataFrame:
    labels, probabilities = _peer().predict([for_fasttext(text) for text in texts])
    return pd.DataFrame(
        {"label": [each[0] for each in labels], "probability": [each[0] for each in probabilities]}
    )


@functools.cache
def _peer():
    import fasttext

    return fasttext.load_model(str(fasttext_model()))
