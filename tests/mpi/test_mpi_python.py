"""hedgerow.mpi() on the ranks of a real mpirun. The scripts make their own assertions."""

START = """
import hedgerow, numpy as np, pandas as pd, pytest
from mpi4py import MPI

world = MPI.COMM_WORLD
random = np.random.default_rng(0)
y = np.sort(random.choice(["ash", "elm", "hornbeam"], 600))
X = random.normal(size=(600, 4)) + (y[:, None] == ["ash", "elm", "hornbeam", ""])
own = slice(*[0, 40, 450, 600][world.rank : world.rank + 2])
"""

SAME_ROWS = """
makers = [
    lambda: hedgerow.RandomForestClassifier(n_estimators=20, random_state=1),
    lambda: hedgerow.BoostClassifier(budget=0.4),
]
for make in makers:
    with hedgerow.mpi(world):
        model = make().fit(X, y)
        answers, shap = model.predict_proba(X), model.shap_values(X)
    alone = make().fit(X, y)
    assert model.fingerprint_ == alone.fingerprint_
    assert np.array_equal(answers, alone.predict_proba(X))
    assert np.allclose(shap, alone.shap_values(X), atol=1e-9)

with hedgerow.mpi(world):
    unseeded = hedgerow.RandomForestClassifier(n_estimators=5).fit(X, y)
    search = hedgerow.GridSearchCV(hedgerow.SVC(), {"C": [0.001, 1]}).fit(X, y)
assert len(set(world.allgather(unseeded.fingerprint_))) == 1
assert search.best_params_ == {"C": 1}
"""

OWN_ROWS = """
frame = pd.DataFrame(X, columns=list("abcd")).assign(town=[f"t{i // 90}" for i in range(600)])
for features in (X, frame):
    with hedgerow.mpi(world, rows="own"):
        model = hedgerow.BoostClassifier(budget=0.4).fit(features[own], y[own])
        linear = hedgerow.LogisticRegression(tol=1e-9).fit(features[own], y[own])
        answers = model.predict(features[own])
    alone = hedgerow.BoostClassifier(budget=0.4).fit(features, y)
    assert model.fingerprint_ == alone.fingerprint_
    assert list(model.classes_) == list(linear.classes_) == ["ash", "elm", "hornbeam"]
    assert np.array_equal(answers, alone.predict(features)[own])
    want = hedgerow.LogisticRegression(tol=1e-9).fit(features, y).coef_
    assert np.allclose(linear.coef_, want, atol=1e-3)
"""

MISTAKES = """
with pytest.raises(ValueError, match="different rows"), hedgerow.mpi(world):
    hedgerow.BoostClassifier().fit(X[own], y[own])
with pytest.raises(ValueError, match="budget is not the same"), hedgerow.mpi(world):
    hedgerow.BoostClassifier(budget=1 + world.rank).fit(X, y)
with pytest.raises(NotImplementedError, match="all rows"), hedgerow.mpi(world, rows="own"):
    hedgerow.SVC().fit(X, y)
with pytest.raises(ValueError, match="number of columns"), hedgerow.mpi(world, rows="own"):
    hedgerow.LinearSVC().fit(X[:, world.rank :], y)
with pytest.raises(ValueError, match="integers"), hedgerow.mpi(world, rows="own"):
    hedgerow.BoostClassifier().fit(X, y, groups=y)

forest = hedgerow.RandomForestClassifier(3, random_state=world.rank).fit(X, y)
with pytest.raises(ValueError, match="the model is not the same"), hedgerow.mpi(world):
    forest.predict(X)

# One rank's labels are refused before the library sees them, and every rank carries on.
labels = np.array([None if world.rank == 1 else "elm", *y[1:]], object)
with pytest.raises(hedgerow.RankError, match="rank 1: Unknown label"), hedgerow.mpi(world):
    for target in (labels, y):
        with pytest.raises((ValueError, hedgerow.RankError)):
            hedgerow.LinearSVC().fit(X, target)

# After a failure of the library's, which all ranks share, they can go on.
with hedgerow.mpi(world):
    with pytest.raises(ValueError, match="NaN"):
        hedgerow.LinearSVC().fit(X * np.nan, y)
    hedgerow.LinearSVC().fit(X, y)
"""


def test_fits_searches_and_mistakes(ranks):
    ending = 'world.barrier()\nif world.rank == 0: print("done")'
    assert ranks.python(3, START + SAME_ROWS + OWN_ROWS + MISTAKES + ending) == "done\n"
