"""NumPy's side of NumpyFilesTest. `write FOLDER` saves arrays; `check FOLDER` loads copies."""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

TYPES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


def arrays() -> Iterator[tuple[str, Any]]:
    """Each array counts 0, 1, 2 and so on in c order."""
    for code, (ending, mark) in itertools.product(TYPES, [("little", "<"), ("big", ">")]):
        block = np.arange(24).reshape(2, 3, 4).astype(mark + code)
        yield f"{code}-{ending}-c", block
        yield f"{code}-{ending}-f", np.asfortranarray(block)
    yield "scalar", np.array(0, dtype="f4")
    yield "vector", np.arange(5, dtype="i8")
    yield "empty", np.zeros((2, 0), dtype="f8")
    yield "größe", np.arange(3, dtype="f4")


def write(folder: Path) -> None:
    named = dict(arrays())
    for index, (name, array) in enumerate(named.items()):
        with (folder / f"{index}.npy").open("wb") as file:
            np.lib.format.write_array(file, array, version=(1 + len(name) % 3, 0))
    np.savez(folder / "stored.npz", **named)
    np.savez_compressed(folder / "compressed.npz", **named)
    np.save(folder / "complex.npy", np.zeros(2, dtype="c8"))
    np.save(folder / "text.npy", np.array(["a"]))
    np.save(folder / "records.npy", np.zeros(2, dtype=[("shape", "f4")]))


def check(folder: Path) -> None:
    archive = np.load(folder / "copy.npz")
    for index, (name, array) in enumerate(arrays()):
        for copy in (np.load(folder / f"{index}-copy.npy"), archive[name]):
            assert copy.dtype == array.dtype.newbyteorder("<"), name
            assert copy.shape == array.shape and np.array_equal(copy, array), name
    assert np.load(folder / "column.npy").tolist() == [2, 5]


def write_large(folder: Path) -> None:
    large = np.lib.format.open_memmap(folder / "large.npy", "w+", "i2", (2**30 + 5,))
    large[-1] = 77
    large.flush()


def check_large(folder: Path) -> None:
    large = np.load(folder / "large-copy.npy", mmap_mode="r")
    assert large.shape == (2**30 + 5,) and large[-1] == 77


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
