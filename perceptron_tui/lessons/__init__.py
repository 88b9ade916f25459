"""Lessons: TOML files that hold a dataset, settings, a text and guided steps. Bundled ones are in files/."""
