"""One writer per output format, and atomic file replacement."""
