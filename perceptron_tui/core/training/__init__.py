"""Training runs: a dataset and a configuration in, a replayable run and its result out."""
