"""Notifications: from the alert topics to webhooks and Slack.

routes says what goes where, webhook and slack make the posts, and notifier delivers them.
"""
