"""Draws charts with Matplotlib, which the extra `figures` installs."""
