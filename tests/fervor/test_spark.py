import os
import sys

import pytest

from fervor import Classifier, storage
from fervor import spark as fervor_spark
from tests.support import needs
from tests.support.models import random_bundle, random_texts, with_keyword_themes

pytestmark = pytest.mark.slow
TEXTS = [None, "", "it broke 😡", *random_texts(300, longest=9)]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    needs.program("java")
    needs.package("pyspark")
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def test_a_column_scores_as_in_the_library_with_one_load_of_the_model(spark, tmp_path):
    storage.save(with_keyword_themes(random_bundle(), {"safety": "broke"}), tmp_path)
    titles = TEXTS[::-1]
    expected = Classifier.load(tmp_path).score(TEXTS, titles).to_arrow().drop(["text", "title"])
    rows = spark.sparkContext.parallelize(zip(TEXTS, titles, TEXTS, strict=True), 3)
    frame = rows.toDF("body string, head string, Label string")
    scored = fervor_spark.score(frame, "body", "head", model=tmp_path)

    assert scored.columns[:5] == ["body", "head", "Label", "fervor_label", "p_very_negative"]
    assert [list(row[3:]) for row in scored.collect()] == [
        list(row.values()) for row in expected.to_pylist()
    ]
    (tmp_path / storage.MANIFEST).unlink()  # so that a second load would fail
    assert scored.where("size(urgent) > 0").count() == sum(
        map(bool, expected["urgent"].to_pylist())
    )


def test_the_bundled_model_needs_no_path(spark):
    frame = spark.sql("select 'Broke in a day. Never again.' as text")
    assert fervor_spark.score(frame).first().label == "very_negative"
