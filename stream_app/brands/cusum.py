"""Where a spike is decided: a Bernoulli CUSUM against the brand's own usual share, for each signal.

Reviews come out of order, so what is stored is the test's state at the *start* of the brand's
window, and the window is tested again whenever it changes.
"""

import math
from typing import Any

import numpy as np

from fervor.kernel.jit import entry, step
from fervor.labels import VERY_NEGATIVE
from stream_app.brands.signals import FIRST_THEME, SIGNALS, signals_of
from stream_app.brands.state import OF_ENDS, OF_THEMES, PARTITION_BITS, States
from stream_app.brands.tally import Rows
from stream_app.brands.window import Counts

HISTORY = 100  # reviews before a brand is tested
HIGHEST_USUAL = 0.9  # a share above this has no room to rise
# A spike is a run of reviews that is ALARM times likelier at ODDS times the usual odds. The usual
# share is raised by PRIOR_REVIEWS, for a history that was lucky. A pair is an end's and a theme's.
ALARM, ODDS, PRIOR_REVIEWS = math.exp(11), (5.0, 3.0), (1.0, 3.0)
# Its episode ends when the reviews are EPISODE_END times likelier at the usual odds than at these.
EPISODE_ODDS, EPISODE_END = 2.5, math.exp(6.5)
# A theme waits while the test of very negative reviews is past this, as their spike will name it.
RISING = math.exp(4)
# The usual share is of about the last week, and of at least this many reviews.
MEMORY_SECONDS, MEMORY_REVIEWS = 7 * 86_400, 1000
# An episode that passes both is the new usual, and the history starts again.
LONGEST_SECONDS, LONGEST_REVIEWS = 14 * 86_400, 300

THEME_SIGNALS = (1 << SIGNALS) - (1 << FIRST_THEME)
BOUNDS = 0, FIRST_THEME, SIGNALS  # of the signals that share each history

State = Any  # one record of `state.STATE`, whose fields numba reads as attributes
Row = Any  # one of `tally.ROW`
# The brand's number, the signal, the row, and the run: reviews, extreme ones, usual share, start.
Crossing = tuple[int, int, int, int, int, float, float]

_signals_of = step(signals_of)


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
        for at in range(first, stop):
            state.partitions |= 1 << rows[at].partition % PARTITION_BITS
        while first < stop and rows[first].time < state.latest:
            _learn_late(state, rows[first])
            first, too_late = first + 1, too_late + 1
        starts[brand] = max(first, stop - window)
        for at in range(first, stop):
            if at == starts[brand]:
                states[brand] = state
            signal = _test_all(state, rows[at])
            if signal >= 0 and not rows[at].reported and at >= fresh_from[brand]:
                run = int(state.run[signal]), int(state.run_extreme[signal])
                usual, began = state.usual[signal], state.began[signal]
                crossings.append((brand, signal, at, run[0], run[1], usual, began))
            _learn(state, rows[at])
        first = stop
    return crossings, starts, too_late


@step
def _test_all(state: State, row: Row) -> int:
    """Takes a review into each test. Returns the signal whose episode starts with it, or -1."""
    own = _signals_of(row.code, row.tags)
    # One trouble is one spike: a review that belongs to an episode is no news of another theme.
    news = own & (state.in_episode | ~THEME_SIGNALS) if own & state.in_episode else own
    alarm = -1
    for signal in range(SIGNALS):
        reported = signal == row.reported - 1
        extreme = reported or news >> signal & 1 > 0
        if (extreme or state.run[signal]) and _test(state, signal, row.time, extreme, reported):
            alarm, news = signal, news & state.in_episode
            for theme in range(FIRST_THEME, SIGNALS):
                state.run[theme] *= state.in_episode >> theme & 1
    return alarm


@step
def _test(state: State, signal: int, time: float, extreme: bool, reported: bool) -> bool:
    """Takes a review into one test. True if an episode starts with it."""
    history = OF_THEMES if signal >= FIRST_THEME else OF_ENDS
    weight, count = max(state.weight[history], 1), state.extreme[signal]
    if not state.run[signal]:
        if not (reported or (state.seen[history] >= HISTORY and count < HIGHEST_USUAL * weight)):
            return False
        state.usual[signal] = count / weight
        state.ratio[signal], state.run_extreme[signal], state.began[signal] = 1, 0, time
    state.run[signal] += 1
    state.run_extreme[signal] += extreme

    # Halfway between the share before the run and the share with it. The first alone trusts a
    # short, lucky history too far, and the second measures a spike against itself.
    share = (state.usual[signal] + count / weight) / 2 + PRIOR_REVIEWS[history] / weight
    in_episode = state.in_episode >> signal & 1
    odds = EPISODE_ODDS if in_episode else ODDS[history]
    ratio = state.ratio[signal] * (odds if extreme else 1) / (1 + (odds - 1) * share)

    waits = (
        history == OF_THEMES and state.run[VERY_NEGATIVE] and state.ratio[VERY_NEGATIVE] > RISING
    )
    if not in_episode and (reported or (extreme and ratio >= ALARM and not waits)):
        state.in_episode |= 1 << signal
        state.ratio[signal] = EPISODE_END
        return True
    state.ratio[signal] = min(ratio, EPISODE_END if in_episode else ALARM)
    if ratio <= 1:
        state.run[signal] = 0
        state.in_episode &= ~(1 << signal)
    elif (
        in_episode
        and state.run[signal] > LONGEST_REVIEWS
        and time - state.began[signal] > LONGEST_SECONDS
    ):
        _start_over(state, history)
    return False


@step
def _learn(state: State, row: Row) -> None:
    """An end's episode teaches nothing, or the return to normal would be a spike at the other."""
    if not state.seen[OF_ENDS]:
        state.first = row.time
    if not state.in_episode & ~THEME_SIGNALS:
        _fade(state, OF_ENDS, row.time)
        _count(state, OF_ENDS, row, 1.0)
    # Until a review has a theme, the model may be one that gives none.
    if not state.in_episode and (state.seen[OF_THEMES] or row.tags):
        _fade(state, OF_THEMES, row.time)
        _count(state, OF_THEMES, row, 1.0)
    state.latest = row.time


@step
def _learn_late(state: State, row: Row) -> None:
    """Too late to be tested, a review still corrects the history that it belongs to."""
    for history in OF_ENDS, OF_THEMES:
        if row.time >= state.first and state.seen[history]:
            _count(state, history, row, state.weight[history] / state.seen[history])


@step
def _fade(state: State, history: int, time: float) -> None:
    weight = state.weight[history]
    if weight <= MEMORY_REVIEWS:
        return
    keep = max(1 - (time - state.latest) / MEMORY_SECONDS, MEMORY_REVIEWS / weight)
    state.weight[history] *= keep
    for signal in range(BOUNDS[history], BOUNDS[history + 1]):
        state.extreme[signal] *= keep


@step
def _count(state: State, history: int, row: Row, weight: float) -> None:
    state.seen[history] += 1
    state.weight[history] += weight
    own = _signals_of(row.code, row.tags)
    for signal in range(BOUNDS[history], BOUNDS[history + 1]):
        state.extreme[signal] += weight * (own >> signal & 1)


@step
def _start_over(state: State, history: int) -> None:
    """The themes' history is part of the ends', and starts over with it."""
    for each in range(history, OF_THEMES + 1):
        state.seen[each] = state.weight[each] = 0
    for signal in range(BOUNDS[history], SIGNALS):
        state.extreme[signal] = state.run[signal] = 0
        state.in_episode &= ~(1 << signal)
