"""Times every declarable op beside stock, on the large inputs that bench/ops.txt lists."""

import json
import re
import subprocess

from beside_stock import finish, parse_options, start
from comparison import Workload
from contenders import BUILD, ROOT
from tables import print_list


def read_table() -> tuple[list[Workload], dict[str, str]]:
    """Gives the workloads, and for each op that has none the reason."""
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "bench/ops.txt").read_text())
    workloads = []
    reasons = {}
    for row in re.sub(r"\n +", " ", text).splitlines():
        names, _, rest = row.partition(": ")
        operands, _, remark = rest.partition("--")
        for name in names.split():
            op = name.partition("/")[0]
            if operands:
                norms_only = remark.strip() == "norms"
                fault = "" if norms_only else remark.strip()
                workloads.append(Workload(name, f"{op} {operands}", norms_only, fault))
            else:
                reasons[op] = remark.strip()
    return workloads, reasons


def registered_ops() -> set[str]:
    listing = subprocess.check_output([BUILD / "bin/nd4c", "ops", "--json"])
    return {op["name"] for op in json.loads(listing)}


def main() -> None:
    options = parse_options("ops", __doc__)
    workloads, reasons = read_table()
    registered = registered_ops()
    comparison = start("bench.OpContender", options)
    with_rows = set()
    for workload in workloads:
        op = workload.request.split()[0]
        with_rows.add(op)
        if op in registered and options.filter.search(workload.name):
            comparison.measure(workload)
    without_rows = sorted(filter(options.filter.search, registered - with_rows))
    print_list(
        "Ops with no row",
        [f"{op}: {reasons.get(op, 'it is missing from bench/ops.txt')}" for op in without_rows],
    )
    print_list("Rows with no op", sorted(filter(options.filter.search, with_rows - registered)))
    finish(comparison, options)


if __name__ == "__main__":
    main()
