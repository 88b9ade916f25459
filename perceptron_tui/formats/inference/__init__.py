"""Heuristics for what a file does not declare: its header, its column types and its label."""
