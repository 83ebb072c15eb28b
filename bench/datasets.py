"""Gives a data set by name. Files are parsed once, into a cache that timed processes load."""

import gzip
import lzma
import os
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import load_iris, load_svmlight_file

from . import aside, synthetic

DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
_PIECE_BYTES = 2 << 20  # Of text, for one process to parse.


class Dataset(NamedTuple):
    """Rows are float32, dense or CSR; or they are a pandas frame."""

    train_x: Any
    train_y: NDArray[Any]
    test_x: Any
    test_y: NDArray[Any]

    def map_rows(self, change: Callable[[Any], Any]) -> "Dataset":
        return self._replace(train_x=change(self.train_x), test_x=change(self.test_x))


def _find(name: str, *fallbacks: Path) -> Path:
    data = os.environ.get("HEDGEROW_DATA")
    for folder in [Path(data), *fallbacks] if data else fallbacks:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"{name} was not found: point HEDGEROW_DATA at the folder that has it")


def libsvm_text(name: str, part: str) -> bytes:
    return lzma.decompress(_find(f"{name}.{part}.svm.xz").read_bytes())


def _pieces(text: bytes) -> Iterator[bytes]:
    file = BytesIO(text)
    while piece := file.read(_PIECE_BYTES) + file.readline():
        yield piece


def _parse(piece: bytes) -> Any:
    return load_svmlight_file(BytesIO(piece), dtype=np.float32, zero_based=False)


def _libsvm(name: str) -> Dataset:
    train, test = (list(_pieces(libsvm_text(name, part))) for part in ("train", "test"))
    with ProcessPoolExecutor(min(len(train), synthetic.N_CORES)) as pool:
        rows, labels = zip(*pool.map(_parse, train + test), strict=True)
    n_cols, n = max(x.shape[1] for x in rows), len(train)
    # This also narrows the indices to 32 bits, the only ones that scikit-learn's SVMs take.
    wide = [sparse.csr_matrix((x.data, x.indices, x.indptr), (x.shape[0], n_cols)) for x in rows]
    y, test_y = (np.concatenate(part).astype(np.int64) for part in (labels[:n], labels[n:]))
    return Dataset(sparse.vstack(wide[:n], "csr"), y, sparse.vstack(wide[n:], "csr"), test_y)


def _fashion() -> Dataset:
    def read(name: str, header_bytes: int) -> NDArray[np.uint8]:
        file = _find(f"{name}-ubyte.gz", DEBIAN_FASHION).read_bytes()
        return np.frombuffer(gzip.decompress(file), np.uint8, offset=header_bytes)

    arrays: list[NDArray[Any]] = []
    for part in ("train", "t10k"):
        arrays.append(read(f"{part}-images-idx3", 16).reshape(-1, 784) / np.float32(255))
        arrays.append(read(f"{part}-labels-idx1", 8).astype(np.int64))
    return Dataset(*arrays)


def _csv(name: str, target: str) -> Dataset:
    arrays = []
    for part in ("train", "test"):
        rows = import_module("pandas").read_csv(_find(f"{name}.{part}.csv.xz"), na_values="?")
        y = rows.pop(target).to_numpy()
        arrays += [rows, y.astype(str) if y.dtype == object else y]
    return Dataset(*arrays)


def one_hot(data: Dataset) -> Dataset:
    """For a library that has no categories: a frame's text as a column of 0 and 1 for each word."""
    if not hasattr(data.train_x, "columns"):
        return data
    wide = data.map_rows(import_module("pandas").get_dummies)
    columns = wide.train_x.columns
    return wide.map_rows(lambda x: x.reindex(columns=columns, fill_value=0).to_numpy(np.float32))


def categorical(data: Dataset, gaps: str | None = None) -> Dataset:
    """A frame's text as pandas categories, those of training; with `gaps` for any other cell."""
    if not hasattr(data.train_x, "columns"):
        return data
    pandas, text = import_module("pandas"), data.train_x.select_dtypes(exclude="number")
    words = {name: sorted(text[name].dropna().unique()) for name in text}

    def code(cells: Any, known: list[str]) -> Any:
        column = pandas.Categorical(cells.where(cells.isin(known)), known)
        return column if gaps is None else column.add_categories(gaps).fillna(gaps)

    return data.map_rows(lambda x: x.assign(**{n: code(x[n], words[n]) for n in words}))


def _aside(name: str) -> Dataset:
    return Dataset(*aside.load(name))


def _halves(name: str) -> Dataset:
    """Of a set that has no test rows, every other row serves as one."""
    x, y = _parse(libsvm_text(name, "train"))
    return Dataset(x[::2], y[::2].astype(np.int64), x[1::2], y[1::2].astype(np.int64))


def _iris() -> Dataset:
    x, y = load_iris(return_X_y=True)
    return Dataset(x.astype(np.float32), y, x.astype(np.float32), y)


def _dense(data: Dataset) -> Dataset:
    return data.map_rows(lambda x: x.toarray() if sparse.issparse(x) else x)


def _class_2_against_the_rest(data: Dataset) -> Dataset:
    x, y, test_x, test_y = _dense(data)
    low, width = x.min(axis=0), np.ptp(x, axis=0)
    width[width == 0] = 1
    binary = Dataset(x, np.where(y == 2, 1, -1), test_x, np.where(test_y == 2, 1, -1))
    return binary.map_rows(lambda rows: (rows - low) / width)


# The files that are not a pair of LIBSVM texts.
_SPECIAL: dict[str, Callable[[], Dataset]] = {
    "adult": lambda: _csv("adult", "income"),
    "california": lambda: _csv("california", "median_house_value"),
    "fashion": _fashion,
    "iris": _iris,
    "thundersvm-test": lambda: _halves("thundersvm-test"),
    **{name: partial(_aside, name) for name in aside.ASIDE},
}

# The name of a file, alone or with one of these suffixes.
_VARIANTS: dict[str, Callable[[Dataset], Dataset]] = {
    "csr": lambda data: data,
    "bin": _class_2_against_the_rest,
    "l1": lambda data: data.map_rows(lambda x: x / x.sum(axis=1, keepdims=True)),
}

# One of these names, then the function's arguments: friedman-50k, embed-100.
_GENERATED: dict[str, Callable[..., synthetic.Arrays]] = {
    "embed": synthetic.embed,
    "friedman": synthetic.friedman,
    "step": synthetic.step,
    "text": synthetic.text,
}


def _file_and_variant(name: str) -> tuple[str, Callable[[Dataset], Dataset]]:
    file, _, suffix = name.rpartition("-")
    return (file, _VARIANTS[suffix]) if suffix in _VARIANTS else (name, _dense)


def _cached(file: str, cache: Path) -> Path:
    path = cache / f"{file}.pickle"
    if not path.exists():
        data = _SPECIAL[file]() if file in _SPECIAL else _libsvm(file)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(pickle.dumps(data, pickle.HIGHEST_PROTOCOL))
        unfinished.replace(path)
    return path


def prepare(names: set[str], cache: Path) -> None:
    """Parses files side by side. One that fails does so again in `load`, which reports it."""
    files = {_file_and_variant(name)[0] for name in names if name.split("-")[0] not in _GENERATED}
    with ProcessPoolExecutor(max(1, min(len(files), synthetic.N_CORES))) as pool:
        for file in files:
            pool.submit(_cached, file, cache)


@lru_cache(maxsize=1)
def load(name: str, cache: Path) -> Dataset:
    kind, *counts = name.split("-")
    if kind in _GENERATED:
        arguments = (int(n.replace("k", "000").replace("M", "000000")) for n in counts)
        return Dataset(*_GENERATED[kind](*arguments))
    file, variant = _file_and_variant(name)
    return variant(pickle.loads(_cached(file, cache).read_bytes()))
