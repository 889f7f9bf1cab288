"""The script that one would write without Fervor: MODEL FILE in, the same format out."""

import sys
from collections.abc import Iterable

import fasttext
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.peer import for_fasttext

CHUNK = 100_000  # rows, so that a file of long reviews fits in memory


def main(model_path: str, path: str) -> None:
    model, parquet = fasttext.load_model(model_path), None
    for number, chunk in enumerate(read(path)):
        texts = [for_fasttext(text) for text in chunk["text"].fillna("").tolist()]
        labels, probabilities = model.predict(texts)
        chunk["label"] = [best for (best,) in labels]
        chunk["probability"] = [best for (best,) in probabilities]
        if path.endswith(".csv"):
            chunk.to_csv(sys.stdout, index=False, header=number == 0)
        elif path.endswith(".jsonl"):
            chunk.to_json(sys.stdout, orient="records", lines=True)
        else:
            table = pa.Table.from_pandas(chunk)
            parquet = parquet or pq.ParquetWriter(sys.stdout.buffer, table.schema)
            parquet.write_table(table)
    if parquet:
        parquet.close()


def read(path: str) -> Iterable[pd.DataFrame]:
    if path.endswith(".csv"):
        return pd.read_csv(path, chunksize=CHUNK)
    if path.endswith(".jsonl"):
        return pd.read_json(path, lines=True, chunksize=CHUNK, dtype=False, convert_dates=False)
    return (batch.to_pandas() for batch in pq.ParquetFile(path).iter_batches(CHUNK))


if __name__ == "__main__":
    main(*sys.argv[1:])
