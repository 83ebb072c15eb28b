"""Records what this version promises to later ones, in a new folder of releases/."""

import json
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import compat_abi
import compat_interface
import compat_models
import compat_pickles
import compat_rows

import hedgerow
from hedgerow._built import built_file

HERE = Path(__file__).resolve().parent
HEADER = HERE.parents[1] / "include" / "hedgerow.h"


def write_json(path, entries):
    """With a line for each entry, which suits grep and diff."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_models(folder, rows):
    folder.mkdir()
    for path, old_rows in compat_models.save_all(rows, folder):
        new_rows = old_rows.replace(".", ".new.")
        about = {"rows": new_rows, "fingerprint": hedgerow.load(path).fingerprint_}
        write_json(path.with_suffix(".json"), about | compat_models.answers(path, rows / new_rows))


def record_pickles(folder, rows):
    folder.mkdir()
    for name, estimator in compat_pickles.fitted_estimators(rows):
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(estimator))
        write_json(folder / f"{name}.json", compat_pickles.state(estimator, rows))


def record(release):
    if release.exists():
        sys.exit(f"{release} exists, and a release is recorded only once. Raise the version first.")
    header = HEADER.read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "release"
        (folder / "rows").mkdir(parents=True)
        library = compat_abi.stand_in(header, built_file("libhedgerow.so"), Path(name))
        (folder / "abi.xml").write_text(compat_abi.describe(library))
        compat_rows.write_all(folder / "rows")
        record_models(folder / "models", folder / "rows")
        record_pickles(folder / "pickles", folder / "rows")
        write_json(folder / "interface.json", compat_interface.describe(header, folder))
        shutil.copytree(folder, release)
    print(f"Recorded {release}")


if __name__ == "__main__":
    record(HERE / "releases" / hedgerow.__version__)
