import asyncio

from stream_app.kafka.range_reader import RangeReader


def test_ranges_come_back_in_any_order_and_end_where_the_partition_does(stream):
    stream.send(b"%d" % n for n in range(40))

    async def read(*spans):
        async with RangeReader(stream.cluster, stream.settings.reviews_topic) as reader:
            assert await reader.ends() == dict.fromkeys(range(4), 10)
            return [[m.value async for ms in reader.read(*span) for m in ms] for span in spans]

    found = asyncio.run(read((1, 8, 9), (1, 0, 2), (2, 9, 50), (3, 4, 4), (1, 50, 60)))
    assert found == [[b"32"], [b"0", b"4"], [b"37"], [], []]
