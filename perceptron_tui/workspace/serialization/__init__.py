"""Converts a workspace to a JSON document with named arrays, and back. See docs/workspace.md."""
