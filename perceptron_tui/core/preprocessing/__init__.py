"""Transformers from the columns of a dataset to the inputs of a unit."""
