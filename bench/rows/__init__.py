"""The rows of the benchmark. Each runs truestatus beside its baseline, and checks the answer."""
