"""Brand monitoring: from the scoring stage's tallies to one message for each spike.

    tally -> monitor (window, cusum, uneven) -> spike (lookup, themes, phrases, copies) -> announcer

`agent` runs them, `changelog` saves the monitors, and `migration` opens what format 1 stored.
"""
