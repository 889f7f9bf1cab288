"""A file's tables in order, with a look at those to come, as a whole column may be needed."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from tempfile import TemporaryFile

from fervor.files.cells import Cells
from fervor.files.layout import Tell

Reading = Callable[[], Iterator[Cells]]


class Lookahead:
    """`again` reads a file from its start. A pipe has none, so its rest waits on disk."""

    def __init__(self, parts: Iterator[Cells], again: Reading | None, tell: Tell) -> None:
        self._rest, self._again, self._tell, self._files = parts, again, tell, ExitStack()

    def __iter__(self) -> Iterator[Cells]:
        while cells := next(self._rest, None):
            yield cells

    def to_settle_by(
        self, current: Cells, is_enough: Callable[[Cells], bool], option: str
    ) -> Iterator[Cells]:
        """This table and the next if each `is_enough`, and else all. `option` would settle it."""
        following = list(islice(self._rest, 1))
        self._rest = chain(following, self._rest)
        if not following or all(map(is_enough, [current, *following])):
            yield from [current, *following]
        elif self._again:
            yield from self._again()
        else:
            self._tell(f"Reading to the end first. To go on at once, give an option like {option}.")
            read = self._store_rest()
            self._rest = read()
            yield from chain([current], read())

    def close(self) -> None:
        self._files.close()

    def _store_rest(self) -> Reading:
        file, starts = self._files.enter_context(TemporaryFile()), []  # noqa: SIM115
        for cells in self._rest:
            starts.append(file.tell())
            pickle.dump(cells, file)

        def read() -> Iterator[Cells]:
            for start in starts:
                file.seek(start)
                yield pickle.load(file)

        return read
