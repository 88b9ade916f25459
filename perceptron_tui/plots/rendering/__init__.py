"""Draws charts with plotext, as lines of styled text."""
