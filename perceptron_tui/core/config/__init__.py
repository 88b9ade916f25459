"""The training configuration. Start at fields.py."""
