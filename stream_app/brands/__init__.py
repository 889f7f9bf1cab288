"""Brand monitoring: from the scoring stage's tallies to one message for each spike.

tally -> monitor (state, window, cusum, uneven) -> spike (lookup, phrases), all run by agent.
"""
