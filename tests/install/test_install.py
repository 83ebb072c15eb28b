"""An installed tree works wherever it is moved, and programs build against it."""

import gzip
import os
import re
import shlex
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support.environment import BUILD, ROOT

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(xor C)
find_package(hedgerow 999 QUIET)
if(hedgerow_FOUND)
  message(FATAL_ERROR "An old release was taken for a later one")
endif()
find_package(hedgerow 0.1 REQUIRED)
add_executable(xor xor.c)
target_link_libraries(xor PRIVATE hedgerow::hedgerow)
"""
XOR_ANSWERS = ["same", "different", "different", "same"]


@pytest.fixture
def pkg_config(output_of, library):
    def ask(*arguments):
        found = output_of("pkg-config", *arguments, PKG_CONFIG_PATH=library.parent / "pkgconfig")
        return shlex.split(found)

    return ask


@pytest.fixture
def compiled(output_of, pkg_config, tmp_path):
    def build(source):
        flags = pkg_config("--cflags", "--libs", "hedgerow", "zlib")
        output_of("cc", source, *flags, "-o", tmp_path / source.stem)
        return tmp_path / source.stem

    return build


@pytest.fixture
def xor_source(tmp_path):
    """The program that the manual of the C API starts with."""
    source = tmp_path / "xor.c"
    source.write_text((ROOT / "docs" / "c-api.md").read_text().split("```")[1].removeprefix("c"))
    return source


def write_idx(path, array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    path.write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))


def test_the_command_runs_on_the_library_installed_with_it(output_of, prefix, pkg_config):
    command = prefix / "bin" / "hedgerow"
    assert str(prefix) in output_of("ldd", command)
    (version,) = pkg_config("--modversion", "hedgerow")
    assert version in output_of(command, "--version")


def test_the_drop_in_tools_are_links_in_a_folder_of_their_own(output_of, prefix):
    assert [path.name for path in (prefix / "bin").iterdir()] == ["hedgerow"]
    links = list((prefix / "libexec" / "hedgerow" / "drop-in").iterdir())
    assert len(links) == 7
    for link in links:
        assert link.resolve() == prefix / "bin" / "hedgerow"
        assert output_of(link, "--help").startswith(f"Usage: {link.name} ")


def test_the_library_exports_exactly_what_the_header_declares(output_of, prefix, library):
    header = (prefix / "include" / "hedgerow.h").read_text()
    declared = re.findall(r"^HR_API [^(]*?(\w+)\(", header, re.MULTILINE)
    exported = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library)
    assert sorted(exported.split()) == sorted(declared)


def test_the_library_has_its_version_in_its_name(library, pkg_config):
    (version,) = pkg_config("--modversion", "hedgerow")
    assert library.readlink().name == "libhedgerow.so.0"
    assert library.resolve().name == f"libhedgerow.so.{version}"


def test_the_command_loads_the_cuda_module_installed_with_it(
    output_of, prefix, library, has_module, tmp_path
):
    command, module = prefix / "bin" / "hedgerow", library.with_name("libhedgerow_cuda.so")
    # The dynamic loader logs each library that it starts.
    said = output_of(command, "devices", LD_DEBUG="libs", LD_DEBUG_OUTPUT=tmp_path / "log")
    (log,) = tmp_path.iterdir()
    started = [Path(name).resolve() for name in re.findall("calling init: (.*)", log.read_text())]
    assert library.resolve() in started
    assert (module in started) == has_module("cuda")
    if has_module("cuda"):
        assert re.search("^cuda:0 |^No GPU: .*(driver|GPU|device)", said, re.MULTILINE)
    assert ("libhedgerow_cuda.so is missing" in said) != has_module("cuda")


def test_the_notices_are_installed(prefix):
    folder = prefix / "share" / "doc" / "hedgerow"
    named = set(re.findall(r"licenses/\S+", (folder / "NOTICE").read_text()))
    assert named == {f"licenses/{path.name}" for path in (folder / "licenses").iterdir()}


def test_the_manuals_program_builds_with_pkg_config_and_learns(
    output_of, library, compiled, xor_source
):
    assert output_of(compiled(xor_source), LD_LIBRARY_PATH=library.parent).split() == XOR_ANSWERS


def test_the_manuals_program_builds_with_cmake_and_learns(output_of, prefix, xor_source):
    source, build = xor_source.parent, xor_source.parent / "build"
    (source / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    output_of("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    commands = (build / "build.ninja").read_text()
    assert f"{ROOT}/include" not in commands
    assert f"{BUILD}/" not in commands
    assert str(prefix) in output_of("ldd", build / "xor")
    assert output_of(build / "xor").split() == XOR_ANSWERS


def test_the_service_answers_raw_rows_as_the_command_does(
    output_of, prefix, library, compiled, tmp_path
):
    rows = [f"{i % 7},{'abc'[i % 3]},{i % 7 * 10 + i % 3}\n" for i in range(60)]
    (tmp_path / "old.csv").write_text("".join(["size,town,price\n", *rows]))
    (tmp_path / "new.csv").write_text("size,town\n2.5,b\n,c\n4,\n1,unseen\n")
    command, model = prefix / "bin" / "hedgerow", tmp_path / "model.hr"
    output_of(command, "train", "linear", tmp_path / "old.csv", "--target=price", "-o", model)
    _, *expected = output_of(command, "predict", model, tmp_path / "new.csv").split()

    requests = "town=b\tsize=2.5\ntown=c\nsize=4\nsize=1\ttown=unseen\nsize=inf\nsize=big\nx=1\n"
    answers = subprocess.check_output(
        [compiled(ROOT / "examples" / "serve.c"), model],
        input=requests,
        env=os.environ | {"LD_LIBRARY_PATH": library.parent},
        text=True,
    ).splitlines()
    assert list(map(float, answers[:4])) == pytest.approx(list(map(float, expected)))
    assert answers[4:] == [
        "error: column 'size' is infinite",
        "error: 'size' needs a number",
        "error: 'x' is no column of the model",
    ]


def test_the_example_builds_with_pkg_config_and_scores_its_pictures(
    output_of, library, compiled, tmp_path
):
    example = compiled(ROOT / "examples" / "fashion_mnist.c")

    # A picture's brightness gives its class, but one test picture in twenty is mislabelled.
    labels = np.arange(20) % 4
    pictures = 60 * labels[:, None, None] + np.random.default_rng(0).integers(20, size=(20, 28, 28))
    for part, given in (("train", labels), ("t10k", [1, *labels[1:]])):
        write_idx(tmp_path / f"{part}-images-idx3-ubyte.gz", pictures)
        write_idx(tmp_path / f"{part}-labels-idx1-ubyte.gz", np.array(given))

    printed = output_of(example, FASHION_MNIST=tmp_path, LD_LIBRARY_PATH=library.parent)
    assert "Accuracy: 95.00%" in printed
