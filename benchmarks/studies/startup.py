"""How long the import and the tour take, each in new processes."""

import os
import subprocess
import sys
import tempfile
import time

IMPORT = """
import time, sklearn.model_selection
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""


def main():
    # Bytecode is cached, as it is for an installed package.
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}

        def run(*arguments):
            return subprocess.check_output([sys.executable, *arguments], env=env)

        for line in ("import sklearn_holdout", "from sklearn_holdout import *"):
            best = min(float(run("-c", IMPORT.format(line))) for _ in range(7))
            print(f"{line}, best of 7: {best:.3f} s")
        start = time.perf_counter()
        run("-m", "sklearn_holdout")
        print(f"tour: {time.perf_counter() - start:.1f} s")
