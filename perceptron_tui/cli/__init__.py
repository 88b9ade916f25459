"""The command-line interface. Start at main.py; commands/ has one module per command."""

import atexit
import gc
import os

# Idle OpenBLAS threads otherwise busy-wait after each matrix product, which takes a core from training.
# This must be set before NumPy is imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
# Most of a small job is imports, which allocate many objects and free few. The default threshold of 2,000
# allocations scans them repeatedly, and interpreter shutdown scans them again unless they are frozen.
gc.set_threshold(500_000)
atexit.register(gc.freeze)
