"""Where a spike is decided: a Bernoulli CUSUM against the brand's own usual share, at each end.

Reviews come out of order, so what is stored is the test's state at the *start* of the brand's
window, and the window is tested again whenever it changes.
"""

import math
from typing import Any

import numpy as np

from fervor.kernel.jit import entry, step
from stream_app.brands.state import PARTITION_BITS, States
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

State = Any  # one record of `state.STATE`, whose fields numba reads as attributes
# The brand's number, the end, the row, and the run: reviews, extreme ones, usual share, start.
Crossing = tuple[int, int, int, int, int, float, float]


@entry
def scan(
    states: States, rows: Rows, stops: Counts, fresh_from: Counts, window: int
) -> tuple[list[Crossing], Counts, int]:
    """Tests each brand's rows, and moves its state up to the last `window` of them.

    Returns the alarms at fresh rows, where each window starts, and how many rows were too late.
    """
    crossings = []
    starts = np.empty(len(stops), np.int64)
    running = np.empty(1, states.dtype)
    first = too_late = 0
    for brand, stop in enumerate(stops):
        running[0] = states[brand]
        state = running[0]
        partitions = int(state.partitions)
        for at in range(first, stop):
            partitions |= 1 << rows[at].partition % PARTITION_BITS
        state.partitions = partitions
        while first < stop and rows[first].time < state.latest:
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
                    run = int(state.run[end]), int(state.run_extreme[end])
                    usual, began = state.usual[end], state.began[end]
                    crossings.append((brand, end, at, run[0], run[1], usual, began))
            _learn(state, time, code)
        first = stop
    return crossings, starts, too_late


@step
def _test(state: State, end: int, time: float, extreme: bool, reported: bool) -> bool:
    """Takes a review into the test of one end. True if an episode starts with it."""
    weight = max(state.weight, 1)
    if not state.run[end]:
        testable = state.seen >= HISTORY and state.extreme[end] < HIGHEST_USUAL * weight
        if not (reported or (extreme and testable)):
            return False
        state.usual[end] = state.extreme[end] / weight
        state.ratio[end], state.run_extreme[end], state.began[end] = 1, 0, time
    state.run[end] += 1
    state.run_extreme[end] += extreme

    # Halfway between the share before the run and the share with it. The first alone trusts a
    # short, lucky history too far, and the second measures a spike against itself.
    share = (state.usual[end] + (state.extreme[end] + 2) / weight) / 2
    odds = LINGERING_ODDS if state.in_episode[end] else ODDS
    ratio = state.ratio[end] * (odds if extreme else 1) / (1 + (odds - 1) * share)

    alarm = not state.in_episode[end] and (ratio >= ALARM or reported)
    if alarm:
        state.in_episode[end], ratio = True, CALM
    state.ratio[end] = min(ratio, CALM) if state.in_episode[end] else ratio
    if ratio <= 1:
        state.run[end] = state.in_episode[end] = 0
    elif (
        state.in_episode[end]
        and not alarm
        and state.run[end] > LONGEST_REVIEWS
        and time - state.began[end] > LONGEST_SECONDS
    ):
        _start_history(state)
    return alarm


@step
def _learn(state: State, time: float, code: int) -> None:
    """An episode teaches neither end, or the return to normal would be a spike at the other."""
    if not state.seen:
        state.first = time
    if not (state.in_episode[0] or state.in_episode[1]):
        if state.weight > MEMORY_REVIEWS:
            keep = max(1 - (time - state.latest) / MEMORY_SECONDS, MEMORY_REVIEWS / state.weight)
            state.weight *= keep
            for end in range(2):
                state.extreme[end] *= keep
        _count(state, code, 1.0)
    state.latest = time


@step
def _learn_late(state: State, time: float, code: int) -> None:
    """Too late to be tested, a review still corrects the history that it belongs to."""
    if time >= state.first and state.seen:
        _count(state, code, state.weight / state.seen)


@step
def _count(state: State, code: int, weight: float) -> None:
    state.seen += 1
    state.weight += weight
    for end in range(2):
        state.extreme[end] += weight * (code == end)


@step
def _start_history(state: State) -> None:
    state.seen = state.weight = 0
    for end in range(2):
        state.extreme[end] = state.usual[end] = state.ratio[end] = state.began[end] = 0
        state.run[end] = state.run_extreme[end] = state.in_episode[end] = 0
