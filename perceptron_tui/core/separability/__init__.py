"""Linear separability, decided with a verified certificate for either answer. Start at check.py."""
