"""docs/model-file.md and the models that a release records agree, array for array."""

import re

import numpy as np
from safetensors.numpy import load_file

from hedgerow._options import option_table
from tests.support.environment import ROOT

MANUAL = ROOT / "docs" / "model-file.md"
TYPES = {"float32": "F32", "float64": "F64", "int32": "I32", "int64": "I64", "uint8": "text"}
SECTIONS = {
    "svm": ["a kernel SVM"],
    "linear": ["a linear model"],
    "forest": ["trees", "a forest"],
    "boost": ["trees", "boosted trees"],
}


def documented(learner):
    """By name, what the manual's tables give as the type of each of a learner's arrays."""
    _, *parts = re.split(r"^## (?:Arrays of )?(.*)", MANUAL.read_text("utf-8"), flags=re.MULTILINE)
    sections, found = dict(zip(parts[::2], parts[1::2], strict=True)), {}
    for title in ["every model", "a transform", *SECTIONS[learner]]:
        for names, kind in re.findall(
            r"\| (`[^|]*`) \| ((?:text|`[FI]\d\d`)[^|]*) \|", sections[title]
        ):
            found |= dict.fromkeys(re.findall("`(.*?)`", names), kind)
    return found


def models_of(release):
    for path in sorted(release.glob("models/*.hr")):
        arrays = load_file(path)
        del arrays["checksum"]
        yield path.name.split("-")[0], arrays


def general(name):
    return re.sub("^options/.*", "options/NAME", name)


def assert_documented(release):
    manual = {learner: documented(learner) for learner in SECTIONS}
    for learner, arrays in models_of(release):
        for name, array in arrays.items():
            kind = manual[learner][general(name)]
            shape = re.search(r"\[(.*?)]", kind)
            assert TYPES[array.dtype.name] in kind, name
            assert array.ndim == (shape[1].count(",") + 1 if shape else "scalar" not in kind), name


def test_the_manual_gives_the_type_and_dimensions_of_every_released_array(release):
    assert_documented(release)


def test_the_manual_gives_those_of_every_array_written_today(today):
    assert_documented(today)


def test_a_release_records_every_array_of_the_manual(today):
    recorded = {general(name) for _, arrays in models_of(today) for name in arrays}
    named = {name for learner in SECTIONS for name in documented(learner)}
    assert recorded == {name for name in named if not name.startswith("run/")}


def test_a_release_records_every_variant_that_predicts_in_its_own_way(today):
    models = list(models_of(today))

    def texts(name, learner=None):
        found = (a[name] for kind, a in models if name in a and learner in (None, kind))
        return {array.tobytes().decode().removesuffix("\0") for array in found}

    def numbers(name):
        return {*np.concatenate([a[name].ravel() for _, a in models if name in a]).tolist()}

    def words(learner, name):
        (option,) = (option for option in option_table(learner) if option.name == name)
        return {*option.words} - {"auto", "polynomial"}

    assert texts("transform/task") == {"classify", "regress", "rank", "detect"}
    assert texts("transform/scaling") == words("svm", "scale")
    assert texts("learner/kernel") == words("svm", "kernel")
    assert texts("learner/precision") == {"float", "double"}
    assert texts("learner/multi_class") == words("linear", "multi_class")
    assert texts("learner/loss", "linear") == words("linear", "loss")
    assert texts("learner/loss", "boost") == words("boost", "loss")
    assert texts("report/imported_from") == {"libsvm", "liblinear"}
    assert numbers("transform/index_base") == {0, 1}
    assert numbers("transform/table/kinds") == {0, 1, 2}
    assert numbers("transform/features/part") == {0, 1, 2, 3, 4, 5}
    assert max(numbers("transform/n_pooled")) > 0
    assert numbers("learner/n_members") > {1}
    assert numbers("learner/sets")
    assert any(
        len(a.get("calibration/band_tops", ())) > a.get("transform/n_outputs", 1) for _, a in models
    )
