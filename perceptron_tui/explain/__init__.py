"""Every sentence and formula about a run, shared by the app and the commands."""
