"""Splitting a dataset and measuring how well a model predicts it."""
