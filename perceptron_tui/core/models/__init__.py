"""Trained models: they compute scores and predict labels, breaking ties as exact arithmetic does."""
