"""The script that one would write without Fervor: MODEL FILE in, the same format out."""

import sys

import fasttext
import pandas as pd

from benchmarks.peer import for_fasttext

CHUNK = 100_000  # rows, so that a file of long reviews fits in memory


def main(model_path: str, path: str) -> None:
    model = fasttext.load_model(model_path)
    is_csv = path.endswith(".csv")
    if is_csv:
        chunks = pd.read_csv(path, chunksize=CHUNK)
    else:
        chunks = pd.read_json(path, lines=True, chunksize=CHUNK, dtype=False)
    for number, chunk in enumerate(chunks):
        texts = [for_fasttext(text) for text in chunk["text"].fillna("").tolist()]
        labels, probabilities = model.predict(texts)
        chunk["label"] = [best for (best,) in labels]
        chunk["probability"] = [best for (best,) in probabilities]
        if is_csv:
            chunk.to_csv(sys.stdout, index=False, header=number == 0)
        else:
            chunk.to_json(sys.stdout, orient="records", lines=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
