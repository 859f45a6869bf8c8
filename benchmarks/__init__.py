"""Run each from the top of a checkout, as `uv run python -m benchmarks.NAME`."""
