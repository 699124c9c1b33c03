"""Other projects' browser tests, for `benchmarks/real_suites.py`."""
