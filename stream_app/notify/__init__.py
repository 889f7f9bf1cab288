"""Notifications: from the alert topics to webhooks and Slack.

consumer -> routes -> webhook or slack (with summary) -> sender or refusals, all run by notifier.
"""
