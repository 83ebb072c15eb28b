"""The workloads of kernel SVMs, the answers that count as right, and the times to beat."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from . import floors
from .datasets import Dataset
from .gap import recomputed_gap
from .workload import Bounds, Figures, Race, Workload, like

TOL = 1e-3
# The solver stops just under `TOL`, by kernel values that were rounded to float.
GAP = Bounds(0, 2 * TOL)
LAYOUTS = ("dense", "csr", "ellpack-r", "ertilp", "sertilp")


def _report(model: Any, data: Dataset) -> Figures:
    return {
        "objective": float(model.objective_.sum()),
        "n_support": len(model.support_),
        "n_steps": int(np.sum(model.n_iter_)),
        "layout": model.layout_,
        "layout_bytes": model.layout_bytes_,
    } | floors.svm(model, data)


def _gap(model: Any, data: Dataset) -> Figures:
    return {"gap": recomputed_gap(model, data.train_x, data.train_y)}


def _svc(
    name: str,
    dataset: str,
    C: float,
    gamma: float,
    answer: tuple[float, float] | None,
    fit_must: float | None = None,
    **more: Any,
) -> Workload:
    """`answer` is LIBSVM's objective, summed over pairs, and accuracy. Without it, the gap."""
    parameters = {"kernel": "rbf", "C": C, "gamma": gamma, "tol": TOL}
    right = like({"objective": answer[0], "accuracy": answer[1]}) if answer else {"gap": GAP}
    inspectors = (_report,) if answer else (_report, _gap)
    return Workload(name, dataset, "SVC", parameters, right, inspectors, fit_must=fit_must, **more)


def _with(workload: Workload, **parameters: Any) -> Workload:
    return replace(workload, parameters=workload.parameters | parameters)


def _exp_chi2(workload: Workload) -> Workload:
    return replace(_with(workload, kernel="exp-chi2"), peers=False, long=True)


def _layouts(workload: Workload, dataset: str) -> Iterator[Workload]:
    for layout in ("auto", *LAYOUTS):
        yield replace(
            workload,
            name=f"{workload.name}/{layout}",
            dataset=dataset,
            settings={"layout": layout, "max_memory": "16G"},
            fit_must=None,
            same_as=None if layout == "auto" else f"{workload.name}/auto",
            peers=False,
            long=True,
            may_not_fit=layout != "auto",
        )


A9A = _svc("a9a", "a9a", 1, 0.05, (-10725.85, 0.8509), 0.05)
_W8A = _svc("w8a", "w8a", 8, 0.05, (-7971.99, 0.9912), 0.08)
_LETTER = _svc("letter", "letter", 16, 4, (-22903.3, 0.9796), 0.025)
_FASHION = _svc("fashion", "fashion", 10, 0.01, (-118153, 0.9002), 0.20, predict_must=0.03)
_SECTOR = _svc("sector", "sector-csr", 10, 0.5, (-255607.7, 0.8375), 1.0)
_TEXT = _svc("text-100k", "text-100k", 10, 0.5, None, 15, settings={"max_memory": "4G"}, long=True)

_SVC = [
    A9A,
    _svc("a9a-hard", "a9a", 100, 0.5, (-294310.7, 0.8270), 0.13),
    _W8A,
    _svc("ijcnn1", "ijcnn1", 32, 2, (-33139.9, 0.9870), 0.10),
    _svc("cod-rna", "cod-rna", 32, 0.5, (-105450.2, 0.9582), 0.30),
    _svc("connect-4", "connect-4", 4, 0.1, (-71404.4, 0.8589), 0.30),
    _LETTER,
    _FASHION,
]

_FAMILY = [
    _SECTOR,
    _with(_svc("letter-proba", "letter", 16, 4, (-22903.3, 0.979), 0.16), probability=True),
    Workload(
        "friedman-50k",
        "friedman-50k",
        "SVR",
        {"kernel": "rbf", "C": 10, "gamma": 0.1, "epsilon": 0.5, "tol": TOL},
        {"rmse": Bounds(1.52, 1.56), "gap": GAP},
        (_report, _gap),
        fit_must=0.6,
        long=True,
    ),
    _exp_chi2(_svc("fashion-chi2", "fashion-l1", 10, 2, None, 3)),
    _svc("covtype-bin", "covtype-bin", 32, 32, (-1.05926e6, 0.9599), 15, long=True),
    _svc("embed-2", "embed-2", 10, 1, None, 5, long=True),
    _svc("embed-100", "embed-100", 10, 1, None, 20, settings={"max_memory": "12G"}, long=True),
    replace(_TEXT, predict_must=5),
    _exp_chi2(replace(_TEXT, name="text-100k-chi2")),
]

_UNCAPPED = replace(
    _FASHION, name="fashion/uncapped", fit_must=None, predict_must=None, peers=False, memory=True
)
_CAPPED = replace(
    _UNCAPPED,
    name="fashion/1G",
    settings={"max_memory": "1G"},
    right=_FASHION.right | {"host_bytes": Bounds(0, 2**30), "gpu_bytes": Bounds(0, 2**30)},
    same_as=_UNCAPPED.name,
)

TABLES = {
    "svc": _SVC,
    "family": _FAMILY,
    "layouts": [
        *_layouts(A9A, "a9a-csr"),
        *_layouts(_W8A, "w8a-csr"),
        *_layouts(_SECTOR, "sector-csr"),
        *_layouts(_svc("text-20k", "text-20k", 10, 0.5, None), "text-20k"),
    ],
    "memory": [_UNCAPPED, _CAPPED],
    "small": [_svc("small", "iris", 1, 0.25, (-25.7261, 0.9867), latency=True)],
}

RACES = [
    *(Race("svc", "onedal", tuple(w.name for w in _SVC), p, 3) for p in ("fit", "predict")),
    Race("sector", "sklearn", (_SECTOR.name,), "fit", 10),
]
