import asyncio
import gc
import tracemalloc

from stream_app.kafka.range_reader import RangeReader


def test_what_an_archive_fetched_ahead_is_freed_with_no_help_from_the_collector(stream):
    stream.send(b"%d " % n + b"x" * 10_000 for n in range(200))

    async def read_one():
        async with RangeReader(stream.cluster, stream.settings.reviews_topic) as reader:
            return [m.offset async for messages in reader.read(1, 0, 1) for m in messages]

    async def memory_after_each():
        for _ in range(6):
            assert await read_one() == [0]
            yield tracemalloc.get_traced_memory()[0]

    async def growth():
        first, *_, last = [size async for size in memory_after_each()]
        return last - first

    gc.disable()
    tracemalloc.start()
    try:
        assert asyncio.run(growth()) < 500_000
    finally:
        tracemalloc.stop()
        gc.enable()
