"""Run the speed tables, or one study."""

import argparse
import importlib
import pkgutil
import sys

from threadpoolctl import threadpool_limits

from . import harness, speed, studies


def modules_of(package):
    """Name the package's modules, less its private ones."""
    found = pkgutil.iter_modules(package.__path__)
    return [module.name for module in found if not module.name.startswith("_")]


def run_speed(names, match, threads):
    """Print a row for each case, and tell whether all met their targets."""
    modules = [importlib.import_module(f"{speed.__name__}.{name}") for name in names]
    all_met = True
    print(harness.HEADER)
    with threadpool_limits(threads or None):
        for case in (case for module in modules for case in module.cases()):
            if match in case.name:
                row, met = harness.run(case)
                print(row, flush=True)
                all_met &= met
    return all_met


def main():
    tables, long_checks = modules_of(speed), modules_of(studies)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "name",
        nargs="?",
        choices=tables + long_checks,
        help="default: every speed table",
    )
    parser.add_argument("-k", default="", help="only the rows that contain this text")
    parser.add_argument(
        "--threads", type=int, default=1, help="for both sides; 0 sets no limit"
    )
    options = parser.parse_args()
    if options.name in long_checks:
        study = importlib.import_module(f"{studies.__name__}.{options.name}")
        with threadpool_limits(options.threads or None):
            study.main()
    else:
        names = [options.name] if options.name else tables
        sys.exit(not run_speed(names, options.k, options.threads))


if __name__ == "__main__":
    main()
