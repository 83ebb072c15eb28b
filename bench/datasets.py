"""Reads the data sets once, into dense float32 files that each timed process loads at once."""

import gzip
import lzma
import os
from concurrent.futures import ProcessPoolExecutor
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_iris, load_svmlight_files

DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


class Dataset(NamedTuple):
    train_x: NDArray[Any]
    train_y: NDArray[Any]
    test_x: NDArray[Any]
    test_y: NDArray[Any]


def _find(name: str, *fallbacks: Path) -> Path:
    data = os.environ.get("HEDGEROW_DATA")
    for folder in [Path(data), *fallbacks] if data else fallbacks:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"{name} was not found: point HEDGEROW_DATA at the folder that has it")


def libsvm_text(name: str, part: str) -> bytes:
    return lzma.decompress(_find(f"{name}.{part}.svm.xz").read_bytes())


def _libsvm(name: str) -> Dataset:
    files = [BytesIO(libsvm_text(name, part)) for part in ("train", "test")]
    x, y, test_x, test_y = load_svmlight_files(files, dtype=np.float32, zero_based=False)
    return Dataset(x.toarray(), y.astype(np.int64), test_x.toarray(), test_y.astype(np.int64))


def _fashion() -> Dataset:
    def read(name: str, header_bytes: int) -> NDArray[np.uint8]:
        file = _find(f"{name}-ubyte.gz", DEBIAN_FASHION).read_bytes()
        return np.frombuffer(gzip.decompress(file), np.uint8, offset=header_bytes)

    arrays: list[NDArray[Any]] = []
    for part in ("train", "t10k"):
        arrays.append(read(f"{part}-images-idx3", 16).reshape(-1, 784) / np.float32(255))
        arrays.append(read(f"{part}-labels-idx1", 8).astype(np.int64))
    return Dataset(*arrays)


def _iris() -> Dataset:
    x, y = load_iris(return_X_y=True)
    return Dataset(x.astype(np.float32), y, x.astype(np.float32), y)


def _prepare(name: str, folder: Path) -> None:
    special = {"fashion": _fashion, "iris": _iris}
    dataset = special[name]() if name in special else _libsvm(name)
    for part, array in zip(Dataset._fields, dataset, strict=True):
        np.save(folder / f"{name}.{part}.npy", array)


def prepare(names: set[str], folder: Path) -> None:
    with ProcessPoolExecutor(max(1, min(len(names), len(os.sched_getaffinity(0))))) as pool:
        list(pool.map(_prepare, names, repeat(folder)))


def load(name: str, folder: Path) -> Dataset:
    return Dataset(*(np.load(folder / f"{name}.{part}.npy") for part in Dataset._fields))
