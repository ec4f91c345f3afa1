"""How long the import and the tour take, each in new processes."""

import subprocess
import sys
import time

IMPORT = """
import time, sklearn.model_selection
start = time.perf_counter()
import sklearn_holdout
print(time.perf_counter() - start)
"""


def main():
    runs = [subprocess.check_output([sys.executable, "-c", IMPORT]) for _ in range(7)]
    print(f"import, best of 7: {min(map(float, runs)):.3f} s (target: under 0.1)")
    start = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "sklearn_holdout"])
    print(f"tour: {time.perf_counter() - start:.1f} s (target: under 15)")
