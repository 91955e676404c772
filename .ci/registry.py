"""Holds nd4c's declarable ops against ND4J's table. Usage: registry.py ND4C_PROGRAM OPS_TSV"""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# libnd4j declares these only to test itself.
TEST_OPS = {
    "firas_sparse",
    "test_output_reshape",
    "test_scalar",
    "testcustom",
    "testop2i2o",
    "testreduction",
}

# A count that stock fixes, and the least that our record asks for.
COUNTS = {"num_inputs": "min_inputs", "num_iargs": "min_integers", "num_targs": "min_reals"}

Row = dict[str, str]
Record = dict[str, Any]


def differences(row: Row, record: Record) -> Iterator[str]:
    """What is wrong with the record of the op, or of the op that the row is a synonym of."""
    if record["hash"] != int(row["hash"]):
        yield f"the hash is {record['hash']}, expected {row['hash']}"
    if record["in_place"] != (row["allows_inplace"] == "true"):
        yield f"in_place is {record['in_place']}, expected {row['allows_inplace']}"
    for column, key in COUNTS.items():
        if 0 <= int(row[column]) < record[key]:
            yield f"{key} is {record[key]}, expected at most {row[column]}"
    outputs = int(row["num_outputs"])
    repeats = any("..." in name for name in record["outputs"])
    if (
        outputs > 0
        and not repeats
        and not record["min_outputs"] <= outputs <= len(record["outputs"])
    ):
        yield f"the outputs are {' '.join(record['outputs'])}, expected {outputs}"


def problems(row: Row, records: dict[str, Record]) -> list[str]:
    is_synonym = row["synonym_of"] != "-"
    record = records.get(row["synonym_of"] if is_synonym else row["name"])
    if record is None:
        return ["there is no such op"]
    if is_synonym and row["name"] not in record["synonyms"]:
        return [f"it is not a synonym of {record['name']}"]
    return list(differences(row, record))


def main(program: str, table: str) -> int:
    listing = subprocess.run([program, "ops", "--json"], check=True, stdout=subprocess.PIPE)
    records = {record["name"]: record for record in json.loads(listing.stdout)}
    with Path(table).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if not TEST_OPS & {row["name"], row["synonym_of"]}]
    failed = 0
    for row in rows:
        found = problems(row, records)
        failed += bool(found)
        for problem in found:
            print(f"FAIL {row['name']}: {problem}")
    print(f"{len(rows) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
