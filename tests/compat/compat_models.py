"""The models that a release leaves behind: how each is trained, and what it is asked."""

import subprocess
import warnings
from contextlib import ExitStack
from ctypes import byref, c_void_p

import numpy as np

import hedgerow
from hedgerow._built import built_file
from hedgerow._context import Context
from hedgerow._library import lib
from hedgerow._model import Model

AMOUNTS = "f32.npy --labels amount.txt"
HOUSES = "houses.csv --weight weight --group agent"
PRICES = f"{HOUSES} --target price --ignore band"
BANDS = f"{HOUSES} --target band --ignore price"
EXPORT = (
    "export.csv --no-header --target 3 --decimal , --thousands . --date-order day-first "
    "--na-values void"
)
SMALL_FOREST = "--n-estimators 3 --max-depth 3"
FEW_ROUNDS = "--max-iter 3 --budget 0.3"
ONE_MEMBER = f"{FEW_ROUNDS} --no-early-stopping"

# By name, which starts with the learner's: the rows and the flags of `hedgerow train`. Together
# they must have every array and every variant of docs/model-file.md.
TRAINED = {
    "svm-probability": "f32.npy --labels animal.txt --probability --class-weight cat:2",
    "svm-two-poly": (
        "f64.npy --labels two.txt --kernel poly --degree 2 --coef0 0.5 --gamma 0.3 --probability"
    ),
    "svm-pairs-sigmoid": (
        "sparse.svm --kernel sigmoid --decision-function-shape ovo --class-order first-seen"
    ),
    "svm-nu-double": "from-zero.svm --type nu-svc --nu 0.3 --precision double",
    "svm-ties-linear": "sparse.svm --kernel linear --break-ties",
    "svm-chi2": "f32.npy --labels two.txt --kernel chi2",
    "svm-normalized-chi2": "sparse.svm --kernel normalized-chi2",
    "svm-exp-chi2": "f64.npy --labels amount.txt --kernel exp-chi2 --type nu-svr",
    "svm-precomputed": "kernel.npy --labels animal.txt --kernel precomputed",
    "svm-one-class": "f32.npy --type one-class --nu 0.3 --probability --scale minmax",
    "svm-table": f"{PRICES} --probability",
    "linear-hinge": "from-zero.svm --loss hinge --no-fit-intercept",
    "linear-classes": "f32.npy --labels animal.txt",
    "linear-logistic": "sparse.svm --loss logistic --penalty l1 --C 10 --class-order libsvm",
    "linear-multinomial": "f32.npy --labels animal.txt --multi-class multinomial",
    "linear-crammer-singer": "f64.npy --labels animal.txt --multi-class crammer-singer",
    "linear-pairs": (
        "sparse.svm --loss huber-hinge --multi-class ovo --standardize --alphas 0.1,0.01"
    ),
    "linear-one-class": "f32.npy --loss one-class --nu 0.4",
    "linear-table": f"{BANDS} --loss logistic",
    "linear-export": f"{EXPORT} --loss epsilon-insensitive",
    "linear-pooled": "shops.csv --target sales --scale none",
    "forest-classes": f"sparse.svm {SMALL_FOREST} --oob-score",
    "forest-extra": f"{AMOUNTS} {SMALL_FOREST} --splitter random --monotonic-cst 1,0,0",
    "forest-outputs": f"f32.npy --labels amounts.npy {SMALL_FOREST}",
    "forest-class-outputs": f"f64.npy --labels classes.npy {SMALL_FOREST}",
    "forest-table": f"{PRICES} {SMALL_FOREST} --oob-score",
    "forest-pooled": f"shops.csv --target sales {SMALL_FOREST}",
    "boost-classes": f"f32.npy --labels animal.txt {FEW_ROUNDS}",
    "boost-class-outputs": f"f64.npy --labels classes.npy {FEW_ROUNDS} --no-calibrate",
    "boost-outputs": f"f32.npy --labels amounts.npy {FEW_ROUNDS}",
    "boost-bands": f"fan.svm --valid fan.svm --task regress {FEW_ROUNDS}",
    "boost-poisson": f"{AMOUNTS} --loss poisson {FEW_ROUNDS}",
    "boost-gamma": f"{AMOUNTS} --loss gamma {ONE_MEMBER}",
    "boost-tweedie": f"{EXPORT} --loss tweedie {FEW_ROUNDS}",
    "boost-quantile": f"{AMOUNTS} --loss quantile {FEW_ROUNDS} --interaction-cst 0,1;2",
    "boost-absolute": f"{AMOUNTS} --loss absolute_error {ONE_MEMBER}",
    "boost-huber": f"{AMOUNTS} --loss huber --delta 0.2 {ONE_MEMBER}",
    "boost-adaptive-huber": f"{AMOUNTS} --loss adaptive_huber {ONE_MEMBER}",
    "boost-rank": f"queries.svm --task rank {FEW_ROUNDS}",
    "boost-table": f"{BANDS} {FEW_ROUNDS}",
}
# These are read from the file that a drop-in tool writes, and saved.
IMPORTED = {
    "svm-imported": "sparse.svm svm-train -q -b 1",
    "linear-imported": "sparse.svm liblinear-train -q -s 7 -B 1",
}
COVERAGE = 0.8  # As in test_models.c.


def squared_error(y, score):
    return (score - y) ** 2 / 2, score - y, 1.0


def save_all(rows, folder):
    """Gives the path of each model, with the name of the rows that it was trained on."""
    command = built_file("hedgerow")
    for name, line in (TRAINED | IMPORTED).items():
        path, (data, *flags) = folder / f"{name}.hr", line.split()
        if name in TRAINED:
            words = ["train", name.split("-")[0], data, *flags, "--device=cpu", "-o", path]
        else:
            words = [*flags, data, path]
        done = subprocess.run([command, *words], cwd=rows, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        if name in IMPORTED:
            hedgerow.load(path).save(path)
        yield path, data

    # The command cannot be given a function.
    custom = hedgerow.BoostRegressor(
        loss=squared_error, max_iter=3, early_stopping=False, device="cpu"
    )
    custom.fit(np.load(rows / "f32.npy"), np.loadtxt(rows / "amount.txt"))
    custom.save(folder / "boost-custom.hr")
    yield folder / "boost-custom.hr", "f32.npy"


def answers(path, new_rows):
    """By the C function that gives it: each kind of answer that the model has, flattened."""
    context, model, options, data = Context(), Model.load(path), c_void_p(), c_void_p()
    lib.hr_model_schema.restype = c_void_p
    with ExitStack() as held, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*categories that the model lacks")
        held.callback(lib.hr_options_free, options)
        held.callback(lib.hr_data_free, data)
        context.call(lib.hr_context_set, b"device", b"cpu")
        context.call(lib.hr_options_new, b"reader", options)
        context.call(lib.hr_options_set_data, options, b"schema", lib.hr_model_schema(model.handle))
        context.call(lib.hr_data_read, bytes(new_rows), options, byref(data))
        kinds = {
            "predict": (model.n_outputs, float),
            "decide": (model.n_decisions, float),
            "predict_proba": (model.n_probabilities, float),
            "predict_interval": (2 * model.n_outputs * model.has("calibration/offsets"), float),
            "apply": (model.n_trees, np.int64),
            "shap": (lib.hr_model_n_shap_outputs(model.handle) * (model.n_cols + 1), float),
        }
        found = {}
        for kind, (width, dtype) in kinds.items():
            if width:
                out = np.empty(lib.hr_data_n_rows(data) * width, dtype)
                coverage = [COVERAGE] * (kind == "predict_interval")
                function = getattr(lib, f"hr_model_{kind}")
                context.call(function, model.handle, data, *coverage, out.ctypes.data)
                found[kind] = out.tolist()
    return found
