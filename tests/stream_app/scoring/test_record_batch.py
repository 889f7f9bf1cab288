"""The oracle is aiokafka, given a record at a time."""

import numpy as np
from aiokafka.partitioner import murmur2
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from hypothesis import example, given
from hypothesis import strategies as st

from stream_app.messages.columns import joined
from stream_app.scoring.outgoing import OutgoingRecord, grouped
from stream_app.scoring.record_batch import BatchWriter, key_hashes

NOW = 1_700_000_000_123
FIELDS = st.none() | st.binary(max_size=80)
PARTS = st.tuples(st.binary(), FIELDS, st.none() | st.lists(st.tuples(st.text(), FIELDS)))


@given(st.lists(PARTS, min_size=1))
@example([(b"v" * n, b"k" * (n % 70), None) for n in (*range(200), 8191, 8192, 2**20)])
@example([(b"", None, None)] * 20_000)
def test_a_batch_is_the_bytes_that_aiokafka_writes(parts):
    made = [OutgoingRecord("", value, key, headers=headers) for value, key, headers in parts]
    (records,) = grouped(made)
    assert list(records) == made
    writer, rows = BatchWriter(records), np.arange(len(parts))[::-2].copy()
    builder = DefaultRecordBatchBuilder(2, 0, 0, -1, -1, -1, 10**8)
    for offset, (value, key, headers) in enumerate(parts[::-2]):
        builder.append(offset, NOW, key, value, headers or [])
    assert writer.write(rows, writer.sizes(rows)[-1], NOW) == builder.build()


@given(st.lists(FIELDS))
def test_keys_hash_as_in_aiokafka(keys):
    expected = [-1 if key is None else murmur2(key) & 0x7FFFFFFF for key in keys]
    assert key_hashes(joined(keys)).tolist() == expected
