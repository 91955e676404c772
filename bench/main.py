"""Runs one of the benchmarks. Usage: main.py COMMAND [OPTION...]"""

import runpy
import sys

# A module here hides a package of the same name, and Transformers imports `kernels`.
MODULES = {"kernels": "kernel_times", "checks": "check_costs"}

if __name__ == "__main__":
    command = sys.argv.pop(1)
    runpy.run_module(MODULES.get(command, command), run_name="__main__")
