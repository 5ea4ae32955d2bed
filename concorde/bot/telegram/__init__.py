"""The Telegram bot. An update goes from `polling` or `webhook` through `intake` and the inbox to `dispatcher`."""
