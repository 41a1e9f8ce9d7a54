"""A second implementation of the metrics, and samples to compare it on. It shares no code with claimbench."""
