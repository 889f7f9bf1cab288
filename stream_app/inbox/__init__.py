"""The inbox: alerts, spikes and daily counts in a database, and what moderators did with them.

`recorder.py` copies them from Kafka. With no `database` set, the same code fills a temporary one.
"""
