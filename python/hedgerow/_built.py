"""Finds the compiled files: inside an installed package, or else in a checkout's build."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent


def built_file(name: str) -> Path:
    folder = PACKAGE / "native"
    if not folder.is_dir():
        folder = Path(os.environ.get("HEDGEROW_BUILD") or PACKAGE.parents[1] / "build").absolute()
    if not (folder / name).is_file():
        raise ImportError(
            f"{folder / name} does not exist: run `make`, or point HEDGEROW_BUILD at a build"
        )
    return folder / name
