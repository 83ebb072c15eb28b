"""Times the C call for one row, beside LightGBM's on the same trees: python3 -m bench.latency."""

import argparse
import ctypes
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int64, c_void_p
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import datasets, lightgbm_model, xgboost_model
from .measure import ROOT

DATASETS = ("adult", "california", "ijcnn1", "letter")
OTHERS = {
    "classify": ("LogisticRegression", "RandomForestClassifier", "SVC"),
    "regress": ("LinearSVR", "RandomForestRegressor", "SVR"),
}
_PREDICTION, _DECISIONS = 0, 1  # hr_answer.
_RAW_SCORE, _FLOAT64 = 1, 1  # LightGBM's.


class _Rows(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in ("n_rows", "n_cols", "n_answers")),
        *((name, c_void_p) for name in ("numbers", "texts", "answers", "nanoseconds")),
    )


class Timing(NamedTuple):
    answers: NDArray[np.float64]
    nanoseconds: NDArray[np.float64]


Timer = Callable[[], Timing]


def _check(failed: int, what: str) -> None:
    if failed:
        raise RuntimeError(f"{what} failed")


def build_loops(folder: Path) -> ctypes.CDLL:
    source, built = ROOT / "bench" / "latency.c", folder / "latency.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", built], check=True)
    return ctypes.CDLL(str(built))


def _timer(loop: Any, call: Any, handle: c_void_p, x: Any, texts: Any, n_answers: int) -> Timer:
    def run() -> Timing:
        timing = Timing(np.empty((len(x), n_answers)), np.empty(len(x)))
        arrays = (x.ctypes.data, ctypes.cast(texts, c_void_p), *(a.ctypes.data for a in timing))
        _check(loop(call, handle, byref(_Rows(*x.shape, n_answers, *arrays))), call.__name__)
        return timing

    return run


def _cells(x: Any, arrays: xgboost_model.Arrays) -> tuple[Any, Any]:
    """Numbers, with the codes that LightGBM takes; and the categories' names, if there are any."""
    if "transform/categorical" not in arrays:
        return np.ascontiguousarray(x, np.float64), None
    names = iter(arrays["transform/categories"].tobytes().decode().split("\0"))
    coded, texts = x.copy(), np.full(x.shape, None)
    for column, n in arrays["transform/categorical"]:
        cells = x.iloc[:, column]
        coded.isetitem(column, cells.map({next(names): code for code in range(n)}))
        texts[:, column] = [cell.encode() if isinstance(cell, str) else None for cell in cells]
    return np.ascontiguousarray(coded, np.float64), (c_char_p * texts.size)(*texts.flat)


@contextmanager
def _hedgerow(loops: ctypes.CDLL, path: Path, x: Any, answer: int) -> Iterator[Timer]:
    lib = ctypes.CDLL(str(import_module("hedgerow._built").built_file("libhedgerow.so")))
    ctx, model, predictor = (c_void_p() for _ in range(3))
    _check(lib.hr_context_new(byref(ctx)), "hr_context_new")
    _check(lib.hr_model_load(ctx, bytes(path), byref(model)), "hr_model_load")
    _check(lib.hr_row_predictor_new(ctx, model, answer, byref(predictor)), "hr_row_predictor_new")
    numbers, texts = _cells(x, xgboost_model.read(path))
    n_answers = lib.hr_row_predictor_n_answers(predictor)
    yield _timer(loops.time_hedgerow, lib.hr_row_predict, predictor, numbers, texts, n_answers)
    lib.hr_row_predictor_free(predictor)
    lib.hr_model_free(model)
    lib.hr_context_free(ctx)


@contextmanager
def _lightgbm(loops: ctypes.CDLL, arrays: xgboost_model.Arrays, x: Any) -> Iterator[Timer]:
    lib = ctypes.CDLL(import_module("lightgbm.libpath")._find_lib_path()[0])
    booster, config, text = c_void_p(), c_void_p(), lightgbm_model.text(arrays).encode()
    _check(lib.LGBM_BoosterLoadModelFromString(text, byref(c_int64()), byref(booster)), "loading")
    numbers = _cells(x, arrays)[0].astype(np.float32).astype(np.float64)  # As our trees see them.
    settings = (_RAW_SCORE, 0, -1, _FLOAT64, x.shape[1], b"num_threads=1")
    _check(
        lib.LGBM_BoosterPredictForMatSingleRowFastInit(booster, *settings, byref(config)), "init"
    )
    call = lib.LGBM_BoosterPredictForMatSingleRowFast
    yield _timer(loops.time_lightgbm, call, config, numbers, None, len(arrays["learner/base"]))
    lib.LGBM_FastConfigFree(config)
    lib.LGBM_BoosterFree(booster)


def _in_turns(timers: list[Timer], repeats: int) -> list[Timing]:
    """The first pass is not counted."""
    passes = [[timer() for timer in timers] for _ in range(repeats + 1)][1:]
    return [
        Timing(own[0].answers, np.concatenate([timing.nanoseconds for timing in own]))
        for own in zip(*passes, strict=True)
    ]


def _microseconds(timing: Timing) -> str:
    return " | ".join(f"{t / 1000:.2f}" for t in np.percentile(timing.nanoseconds, [50, 99]))


def race(name: str, path: Path, x: Any, loops: ctypes.CDLL, repeats: int) -> bool:
    """Prints the row of a boosted model, and says whether both libraries gave the same scores."""
    arrays = xgboost_model.read(path)
    answer = _DECISIONS if "transform/class_names" in arrays else _PREDICTION
    with _hedgerow(loops, path, x, answer) as first, _lightgbm(loops, arrays, x) as second:
        ours, theirs = _in_turns([first, second], repeats)
    agree = np.allclose(ours.answers, theirs.answers, rtol=1e-9, atol=1e-9)
    ratio = np.median(theirs.nanoseconds) / np.median(ours.nanoseconds)
    verdict = "WRONG" if not agree else "met" if ratio > 1 else "MISSED"
    sizes = xgboost_model.sizes(arrays)
    size = f"{sizes['n_trees']:,} | {sizes['n_splits'] / sizes['n_trees'] + 1:.0f}"
    times = f"{_microseconds(ours)} | {_microseconds(theirs)}"
    print(f"| {name} | {size} | {times} | {ratio:.1f}: {verdict} |", flush=True)
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.latency", description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS, help=f"(default: {DATASETS})")
    parser.add_argument("--rows", type=int, default=2000, help="test rows (default: 2000)")
    parser.add_argument("--repeats", type=int, default=5, help="passes over them (default: 5)")
    parser.add_argument("--others", action="store_true", help="also time the other learners")
    arguments = parser.parse_args()
    hedgerow, right, others = import_module("hedgerow"), True, []

    print("| Data | Trees | Leaves a tree | Median µs | 99% | LightGBM's | 99% | Times as fast |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        loops, path = build_loops(Path(folder)), Path(folder) / "model.hr"
        for name in arguments.datasets:
            x, y, test_x, _ = datasets.load(name, Path(folder))
            rows, regresses = test_x[: arguments.rows], y.dtype.kind == "f"
            booster = hedgerow.BoostRegressor if regresses else hedgerow.BoostClassifier
            booster(random_state=0).fit(x, y).save(path)
            right &= race(name, path, rows, loops, arguments.repeats)
            for kind in OTHERS["regress" if regresses else "classify"] * arguments.others:
                getattr(hedgerow, kind)().fit(x, y).save(path)
                with _hedgerow(loops, path, rows, _PREDICTION) as timer:
                    (timing,) = _in_turns([timer], arguments.repeats)
                others.append(f"| {name} | {kind} | {_microseconds(timing)} |")
    if others:
        print("\n| Data | Estimator | Median µs | 99% |", "|---|---|--:|--:|", *others, sep="\n")
    return int(not right)


if __name__ == "__main__":
    sys.exit(main())
