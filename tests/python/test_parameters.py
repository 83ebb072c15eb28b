"""Parameters agree with the library's option tables and with scikit-learn's."""

import inspect
import re

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

import hedgerow
from hedgerow import SVC, DeviceError
from hedgerow._options import option_table

PYTHON_ONLY = {"verbose", "gpu_id", "max_mem_size"}
OF_CLASSIFIERS = {"class_weight", "class_order", "decision_function_shape", "break_ties"}
NOT_SHARED = {
    "SVC": {"C", *OF_CLASSIFIERS},
    "NuSVC": {"nu", *OF_CLASSIFIERS},
    "OneClassSVM": {"nu"},
    "SVR": {"C", "epsilon"},
    "NuSVR": {"C", "nu"},
}


def test_the_constructor_has_every_option_of_its_formulation_with_its_default(name):
    defaults = getattr(hedgerow, name)().get_params()
    assert defaults.pop("random_state") is None  # Which leaves the library's seed.
    absent = {"seed", "task", "type", *set.union(*NOT_SHARED.values())} - NOT_SHARED[name]
    for option in (*option_table("svm"), *option_table("context")):
        if option.name not in absent:
            keyword = option.name if option.name in defaults else option.alias
            assert defaults.pop(keyword) == option.parse(option.default), keyword
    assert set(defaults) == PYTHON_ONLY


def test_every_parameter_is_a_keyword_that_is_documented_once(name):
    estimator = getattr(hedgerow, name)
    parameters = inspect.signature(estimator).parameters
    assert all(p.kind is p.KEYWORD_ONLY for p in parameters.values())
    assert sorted(re.findall(r"^(\w+) : ", inspect.getdoc(estimator), re.M)) == sorted(parameters)


def test_scikit_learns_parameters_and_defaults_are_ours(name, iris):
    ours, theirs = getattr(hedgerow, name), getattr(sklearn.svm, name)().get_params()
    assert not hasattr(ours(**theirs).fit(*iris), "predict_proba")
    theirs.pop("probability", None)  # Deprecated there, with a default that says so.
    assert theirs.items() <= ours().get_params().items()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", None),
        ("C", float("nan")),
        ("gamma", -1),
        ("gamma", "fast"),
        ("degree", 2.5),
        ("tol", 0),
        ("kernel", "cubic"),
        ("max_iter", -2),
        ("layout", "coo"),
        ("precision", "half"),
        ("probability", "maybe"),
        ("class_weight", "even"),
        ("class_weight", {0: -1}),
        ("decision_function_shape", "flat"),
        ("device", "tpu"),
        ("max_memory", "much"),
        ("time_limit", -1),
    ],
)
def test_a_bad_parameter_is_named_at_fit(iris, name, value):
    model = SVC(**{name: value})
    with pytest.raises(ValueError, match=name):
        model.fit(*iris)


def test_numpy_scalars_mean_their_values(svc, iris):
    gamma = np.float32(0.1)
    model = svc(C=np.int64(2), gamma=gamma, shrinking=np.False_).fit(*iris)
    assert model.gamma_ == float(gamma)
    assert np.abs(model.dual_coef_).max() == 2


def test_a_random_state_object_is_accepted(svc, iris):
    seeded = svc(random_state=np.random.RandomState(0)).fit(*iris)
    assert_array_equal(seeded.dual_coef_, svc().fit(*iris).dual_coef_)


def test_thundersvms_names(svc, iris):
    theirs = svc(kernel="polynomial", max_mem_size=512, n_jobs=1).fit(*iris)
    assert_array_equal(theirs.dual_coef_, svc(kernel="poly").fit(*iris).dual_coef_)
    with pytest.raises(DeviceError, match="cuda:9"):
        SVC(gpu_id=9).fit(*iris)
    with pytest.raises(ValueError, match="contradicts"):
        SVC(gpu_id=0, device="cpu").fit(*iris)
    with pytest.raises(ValueError, match="same limit"):
        SVC(max_mem_size=1, max_memory="1G").fit(*iris)


def test_one_estimators_settings_do_not_reach_the_next(iris):
    with pytest.raises(MemoryError, match="bytes"):
        SVC(max_memory=16).fit(*iris)
    with pytest.raises(ValueError, match="time_limit"):
        SVC(max_memory=16, time_limit="soon").fit(*iris)
    assert SVC().fit(*iris).device_ == "cpu"


@pytest.mark.parametrize(("name", "value"), [("max_iter", 2), ("time_limit", 1e-9)])
def test_a_limit_warns_at_the_callers_line_and_leaves_a_model(svc, name, value):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(5000, 4)), rng.integers(2, size=5000)
    with pytest.warns(ConvergenceWarning) as caught:
        model = svc(C=100, **{name: value}).fit(X, y)
    assert caught[0].filename == __file__
    assert (model.fit_status_, model.stop_reason_) == (1, name)
    assert np.isfinite(model.decision_function(X)).all()


def test_prediction_parameters_may_change_after_fit(svc):
    rng = np.random.default_rng(0)
    X, y, probes = rng.normal(size=(80, 2)), np.arange(80) % 4, rng.normal(size=(2000, 2))
    model = svc().fit(X, y)
    by_class, by_vote = model.decision_function(probes), model.predict(probes)

    model.break_ties = True
    assert_array_equal(model.predict(probes), by_class.argmax(axis=1))
    assert (model.predict(probes) != by_vote).any()

    model.set_params(decision_function_shape="ovo")
    assert model.decision_function(probes).shape == (2000, 6)
    with pytest.raises(ValueError, match="break_ties"):
        model.predict(probes)

    model.set_params(decision_function_shape="ovr", break_ties=False)
    assert_allclose(model.decision_function(probes), by_class, rtol=0)


def test_verbose_shows_a_bar_and_the_default_is_silent(svc, iris, capsys):
    svc().fit(*iris).predict(iris[0])
    assert capsys.readouterr() == ("", "")
    svc(verbose=True).fit(*iris).predict(iris[0])
    out, err = capsys.readouterr()
    assert "training: 100%" in err
    assert "predicting" not in err  # Too short to deserve a bar.
    assert out == ""


def test_a_subclass_may_have_attributes_that_are_named_as_options(iris):
    class Mine(hedgerow.svm.SVR):
        def __init__(self, nu=7, seed=None):
            super().__init__()
            self.nu, self.seed = nu, seed

    assert_array_equal(Mine().fit(*iris).dual_coef_, hedgerow.SVR().fit(*iris).dual_coef_)


def test_a_regressor_leaves_a_generator_that_it_does_not_need_alone(iris):
    generator = np.random.RandomState(0)
    hedgerow.SVR(random_state=generator).fit(*iris)
    assert generator.rand() == np.random.RandomState(0).rand()
