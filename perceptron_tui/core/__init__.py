"""The numerical core. It does no input or output, and returns values, not sentences about a run."""
