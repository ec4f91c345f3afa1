"""Speed against peers, and studies of accuracy. Run ``python -m benchmarks``."""
