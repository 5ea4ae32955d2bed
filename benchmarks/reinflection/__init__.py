"""Reinflection beside its paper. `python -m benchmarks.reinflection --help` says how to run it."""
