"""Brand monitoring: from the scoring stage's tallies to one message for each spike.

tally -> monitor (state, window, cusum, uneven) -> spike (lookup, phrases) -> announcer.
`agent` runs them, `changelog` saves the monitors, and `migration` opens what format 1 stored.
"""
