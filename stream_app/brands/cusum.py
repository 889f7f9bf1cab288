"""Where a spike is decided: a Bernoulli CUSUM against the brand's own usual share, at each end.

Reviews come out of order, so what is stored is the test's state at the *start* of the brand's
window, and the window is tested again whenever it changes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fervor.kernel.jit import entry, step
from stream_app.brands.tally import Rows
from stream_app.brands.window import Counts

HISTORY = 100  # reviews before a brand is tested
HIGHEST_USUAL = 0.9  # a share above this has no room to rise
# A spike is a run of reviews that is ALARM times likelier at five times the usual odds.
ODDS, ALARM = 5.0, math.exp(11)
# Its episode lasts until the reviews are CALM times likelier at the usual odds than at these.
LINGERING_ODDS, CALM = 2.5, math.exp(6.5)
# The usual share is of about the last week, and of at least this many reviews.
MEMORY_SECONDS, MEMORY_REVIEWS = 7 * 86_400, 1000
# An episode that passes both is the new usual, and the brand's history starts again.
LONGEST_SECONDS, LONGEST_REVIEWS = 14 * 86_400, 300

# A state is a row of numbers. HEARD is the monitor's, and PARTITIONS has a bit for each that the
# brand's reviews have come from. The last seven are pairs, one for each end.
HEARD, PARTITIONS, FIRST, LATEST, SEEN, WEIGHT = range(6)
EXTREME, USUAL, RATIO, RUN, RUN_EXTREME, BEGAN, IN_EPISODE = range(6, 20, 2)
FIELDS, BITS = 20, 52
State = NDArray[np.float64]
# The brand's number, the end, the row, and the run: reviews, extreme ones, usual share, start.
Crossing = tuple[int, int, int, int, int, float, float]


@entry
def scan(
    states: State, rows: Rows, stops: Counts, fresh_from: Counts, window: int
) -> tuple[list[Crossing], Counts, int]:
    """Tests each brand's rows, and moves its state up to the last `window` of them.

    Returns the alarms at fresh rows, where each window starts, and how many rows were too late.
    """
    crossings = []
    starts = np.empty(len(stops), np.int64)
    state = np.empty(FIELDS)
    first = too_late = 0
    for brand, stop in enumerate(stops):
        state[:] = states[brand]
        partitions = int(state[PARTITIONS])
        for at in range(first, stop):
            partitions |= 1 << rows[at].partition % BITS
        state[PARTITIONS] = partitions
        while first < stop and rows[first].time < state[LATEST]:
            _learn_late(state, rows[first].time, rows[first].code)
            first, too_late = first + 1, too_late + 1
        starts[brand] = max(first, stop - window)
        for at in range(first, stop):
            if at == starts[brand]:
                states[brand] = state
            time, code = rows[at].time, rows[at].code
            for end in range(2):
                reported = rows[at].reported and code == end
                alarm = _test(state, end, time, code == end, reported)
                if alarm and not reported and at >= fresh_from[brand]:
                    run = int(state[RUN + end]), int(state[RUN_EXTREME + end])
                    usual, began = state[USUAL + end], state[BEGAN + end]
                    crossings.append((brand, end, at, run[0], run[1], usual, began))
            _learn(state, time, code)
        first = stop
    return crossings, starts, too_late


@step
def _test(state: State, end: int, time: float, extreme: bool, reported: bool) -> bool:
    """Takes a review into the test of one end. True if an episode starts with it."""
    weight = max(state[WEIGHT], 1)
    if not state[RUN + end]:
        testable = state[SEEN] >= HISTORY and state[EXTREME + end] < HIGHEST_USUAL * weight
        if not (reported or (extreme and testable)):
            return False
        state[USUAL + end] = state[EXTREME + end] / weight
        state[RATIO + end], state[RUN_EXTREME + end], state[BEGAN + end] = 1, 0, time
    state[RUN + end] += 1
    state[RUN_EXTREME + end] += extreme

    # Halfway between the share before the run and the share with it. The first alone trusts a
    # short, lucky history too far, and the second measures a spike against itself.
    share = (state[USUAL + end] + (state[EXTREME + end] + 2) / weight) / 2
    odds = LINGERING_ODDS if state[IN_EPISODE + end] else ODDS
    ratio = state[RATIO + end] * (odds if extreme else 1) / (1 + (odds - 1) * share)

    alarm = not state[IN_EPISODE + end] and (ratio >= ALARM or reported)
    if alarm:
        state[IN_EPISODE + end], ratio = True, CALM
    state[RATIO + end] = min(ratio, CALM) if state[IN_EPISODE + end] else ratio
    if ratio <= 1:
        state[RUN + end] = state[IN_EPISODE + end] = 0
    elif (
        state[IN_EPISODE + end]
        and not alarm
        and state[RUN + end] > LONGEST_REVIEWS
        and time - state[BEGAN + end] > LONGEST_SECONDS
    ):
        for field in range(SEEN, FIELDS):
            state[field] = 0
    return alarm


@step
def _learn(state: State, time: float, code: int) -> None:
    """An episode teaches neither end, or the return to normal would be a spike at the other."""
    if not state[SEEN]:
        state[FIRST] = time
    if not (state[IN_EPISODE] or state[IN_EPISODE + 1]):
        if state[WEIGHT] > MEMORY_REVIEWS:
            keep = max(1 - (time - state[LATEST]) / MEMORY_SECONDS, MEMORY_REVIEWS / state[WEIGHT])
            for field in (WEIGHT, EXTREME, EXTREME + 1):
                state[field] *= keep
        _count(state, code, 1.0)
    state[LATEST] = time


@step
def _learn_late(state: State, time: float, code: int) -> None:
    """Too late to be tested, a review still corrects the history that it belongs to."""
    if time >= state[FIRST] and state[SEEN]:
        _count(state, code, state[WEIGHT] / state[SEEN])


@step
def _count(state: State, code: int, weight: float) -> None:
    state[SEEN] += 1
    state[WEIGHT] += weight
    state[EXTREME] += weight * (code == 0)
    state[EXTREME + 1] += weight * (code == 1)
