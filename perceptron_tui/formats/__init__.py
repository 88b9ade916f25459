"""Reading data files into datasets, and writing datasets, models and traces."""
