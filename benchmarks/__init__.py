"""Speed and memory, measured as users meet them. Run each module with `python -m`, on a quiet machine."""
