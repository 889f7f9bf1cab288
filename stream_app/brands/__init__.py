"""Brand monitoring: from the scoring stage's tallies to one message for each spike.

tally -> monitor (window, cusum, uneven) -> spike (phrases, copies), all run by agent.
"""
