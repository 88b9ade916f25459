"""A dataset with its config and runs: edits, undo, playback, autosave and serialization."""
