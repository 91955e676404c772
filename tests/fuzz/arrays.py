"""Writes small NumPy files, to start fuzzers from. Usage: arrays.py NPY_FOLDER NPZ_FOLDER"""

import itertools
import sys
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np

TYPES = ["?", "i1", ">u2", "<i4", ">i8", "<f2", "<f4", ">f8"]
SHAPES = [(), (0, 2), (3,), (2, 1, 3)]


def main(arrays: Path, archives: Path) -> None:
    for number, (dtype, shape, version) in enumerate(itertools.product(TYPES, SHAPES, (1, 2, 3))):
        array = np.ones(shape, dtype, "F" if number % 2 else "C")
        with (arrays / f"{number}.npy").open("wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
        if version == 1:
            # Every third archive is in zip64's form, as those of over 65,535 entries are.
            most_entries = 0 if number % 9 == 0 else 0xFFFF
            save = np.savez_compressed if number % 2 else np.savez
            with mock.patch.object(zipfile, "ZIP_FILECOUNT_LIMIT", most_entries):
                save(archives / f"{number}.npz", array, named=array.T)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
