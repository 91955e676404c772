"""Times each family of ND4J's array API beside stock, small and large, contiguous and strided."""

from beside_stock import finish, parse_options, start
from comparison import Workload

SIDES = {"16": 4, "4M": 2048}
LAYOUTS = ("contiguous", "strided")
WARM_UP_SECONDS = 0.03
STOCK_FAULTS = {"random truncated, 4M, strided": "stock leaves some of a view untruncated"}


def workload_of(call: str, size: str, layout: str) -> Workload:
    name = f"{call}, {size}, {layout}"
    return Workload(name, f"{SIDES[size]} {layout} {call}", stock_fault=STOCK_FAULTS.get(name, ""))


def main() -> None:
    options = parse_options("families", __doc__)
    comparison = start("bench.FamilyContender", options)
    calls = comparison.contenders[0].ask("list").split(";")
    for size, side in SIDES.items():
        workloads = [workload_of(call, size, layout) for layout in LAYOUTS for call in calls]
        chosen = [workload for workload in workloads if options.filter.search(workload.name)]
        if side == min(SIDES.values()):
            for workload in chosen:
                comparison.warm_up(workload, WARM_UP_SECONDS)
        for workload in chosen:
            comparison.measure(workload)
    finish(comparison, options)


if __name__ == "__main__":
    main()
