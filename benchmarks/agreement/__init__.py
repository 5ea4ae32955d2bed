"""The paper's agreement models beside ours. `python -m benchmarks.agreement --help` says how to run them."""
