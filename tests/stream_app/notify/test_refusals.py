from contextlib import closing

import pytest

from stream_app.notify.notice import Post
from stream_app.notify.refusals import Refusals
from tests.support.stream import wait_until


def test_a_kept_post_is_handed_over_until_that_has_once_succeeded(stream):
    got = []

    def take(posts):
        got.extend(post.body for post in posts)
        return len(posts)

    def fail(posts):
        if posts:
            raise InterruptedError

    with closing(Refusals(stream.cluster, "hook")) as refusals:
        for body in b"1", b"2":
            refusals.keep([Post(body, 1)])
            with pytest.raises(InterruptedError):
                wait_until(lambda: refusals.retry(fail))
            wait_until(lambda body=body: refusals.retry(take) or body in got)
    assert got == [b"1", b"2"]
