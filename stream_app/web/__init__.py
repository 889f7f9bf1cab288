"""Health, metrics and the live page.

The page reads the ends of the topics when it is asked, so it shows the whole stream
from any worker, and costs nothing while nobody watches.
"""
