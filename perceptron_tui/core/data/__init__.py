"""Datasets, their schemas, and generators of synthetic samples."""
