"""What the manual's examples take for granted: a few small files, and arrays."""

import lzma
import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from tests.support.environment import BUILD

N_ROWS = 60

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(N_ROWS) % 2
ROWS = RANDOM.normal(size=(N_ROWS, 4)) + CLASSES[:, None]
AMOUNTS = np.exp(ROWS[:, 0] / 2) + RANDOM.random(N_ROWS)
TABLE = pd.DataFrame(
    {
        "id": [f"C-{row:04}" for row in range(N_ROWS)],
        "town": RANDOM.choice(["Bath", "York", None], N_ROWS),
        "sold": pd.date_range("2020-01-01", periods=N_ROWS, freq="9D"),
        "area": (100 + 20 * ROWS[:, 0]).round(1),
        "age": (40 + 8 * ROWS[:, 1]).round(),
        "occupation": RANDOM.choice(["clerk", "smith"], N_ROWS),
        "price": AMOUNTS.round(2),
        "income": np.array(["low", "high"])[CLASSES],
    }
)

# The other names that examples have for each file.
COPIES = {
    "train.svm": [
        "test.svm",
        "new.svm",
        "normal.svm",
        "a9a.train.svm",
        "a9a.test.svm",
        "covtype.train.svm",
    ],
    "prices.svm": ["claims.svm"],
    "houses.csv": ["adult.csv", "adult.test.csv", "new.csv", "test.csv"],
    "x.npy": ["vx.npy", "new.npy"],
    "y.npy": ["vy.npy"],
}
TRAININGS = [
    "boost adult.csv --target income --ignore id,sold -o adult.hr",
    "svm train.svm -o model.hr",
    "linear train.svm -o linear.hr",
]


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    dump_svmlight_file(ROWS, CLASSES, str(folder / "train.svm"), zero_based=False)
    dump_svmlight_file(ROWS, AMOUNTS, str(folder / "prices.svm"), zero_based=False)
    TABLE.to_csv(folder / "houses.csv", index=False)
    np.save(folder / "x.npy", ROWS)
    np.save(folder / "y.npy", AMOUNTS)
    np.savetxt(folder / "weights.txt", AMOUNTS)
    for original, names in COPIES.items():
        for name in names:
            shutil.copy(folder / original, folder / name)
    for name in ("a9a.train.svm", "new.svm"):
        (folder / f"{name}.xz").write_bytes(lzma.compress((folder / name).read_bytes(), preset=0))
    for line in TRAININGS:
        subprocess.run([BUILD / "hedgerow", "train", *line.split()], cwd=folder, check=True)
    subprocess.run(["svm-train", "train.svm", "heart.model"], cwd=folder, check=True)
    return folder


@pytest.fixture
def folder(stock, tmp_path, monkeypatch):
    """Moves into a copy of the stock, with the built commands on the path."""
    shutil.copytree(stock, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for commands in (BUILD, BUILD / "drop-in"):
        monkeypatch.setenv("PATH", str(commands), prepend=os.pathsep)
    for variable in ("LIBRARY_PATH", "LD_LIBRARY_PATH"):
        monkeypatch.setenv(variable, str(BUILD), prepend=os.pathsep)


@pytest.fixture
def names():
    """The globals of a page's Python blocks."""
    return {"X": ROWS.copy(), "y": CLASSES.copy(), "Z": ROWS[:5].copy()}
