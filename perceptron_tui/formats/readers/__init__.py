"""One reader per file format. Each returns a Table."""
