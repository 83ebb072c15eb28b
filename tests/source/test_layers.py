"""Includes point one way, as docs/architecture.md says. This needs no build."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from tests.support.environment import ROOT

LEARNERS = ["src/svm", "src/linear", "src/forest", "src/boost"]
# Each layer, with its subfolders, may include these and all that these may.
RESTS_ON = {
    "include": [],
    "src/core": ["include"],
    "src/data": ["src/core"],
    "src/io": ["src/data"],
    "src/transform": ["src/io"],
    "src/tree": ["src/io"],
    "src/svm": ["src/data"],
    "src/linear": ["src/data"],
    "src/forest": ["src/tree"],
    "src/boost": ["src/tree"],
    "src/model": [*LEARNERS, "src/transform"],
    "src/select": ["src/model"],
    "src/explain": ["src/select"],
    "src/backend/cpu": LEARNERS,
    "src/backend/cuda": LEARNERS,
    "src/mpi": ["src/core"],
    "cli": ["include"],
}
# All that the command takes from behind the public header. Neither needs the library's symbols.
LENT_TO_THE_COMMAND = {Path("src/core/number.h"), Path("src/io/line.h")}
HEADERS, SOURCES = {".h", ".cuh"}, {".c", ".cc", ".cu"}


def headers_of(file):
    for name in re.findall(r'^#\s*include "(.+)"', (ROOT / file).read_text(), re.MULTILINE):
        places = [ROOT / folder / name for folder in (file.parent, "src", "include")]
        yield next(filter(Path.exists, places)).resolve().relative_to(ROOT)


INCLUDES = {
    path.relative_to(ROOT): list(headers_of(path.relative_to(ROOT)))
    for folder in ("src", "cli")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in HEADERS | SOURCES
}
PAIRS = [(file, header) for file, headers in INCLUDES.items() for header in headers]
assert PAIRS


def layer_of(file):
    layers = [layer for layer in RESTS_ON if file.is_relative_to(layer)]
    assert layers, f"{file} is in no layer"
    return layers[0]


def within_reach(layer):
    return {layer}.union(*map(within_reach, RESTS_ON[layer]))


def is_lent(file, header):
    return layer_of(file) == "cli" and header in LENT_TO_THE_COMMAND


def test_a_layer_includes_only_those_that_it_rests_on():
    wrong = [
        f"{file} includes {header}"
        for file, header in PAIRS
        if layer_of(header) not in within_reach(layer_of(file)) and not is_lent(file, header)
    ]
    assert not wrong


def test_no_header_includes_one_of_a_subfolder():
    wrong = [
        f"{file} includes {header}"
        for file, header in PAIRS
        if file.suffix in HEADERS and file.parent in header.parent.parents
    ]
    assert not wrong


def test_folders_side_by_side_form_no_cycle():
    folders = TopologicalSorter()
    for file, header in PAIRS:
        if file.parent != header.parent and file.parent.parent == header.parent.parent:
            folders.add(file.parent, header.parent)
    folders.prepare()  # Raises CycleError, which names the cycle.


def test_headers_form_no_cycle():
    TopologicalSorter(INCLUDES).prepare()
