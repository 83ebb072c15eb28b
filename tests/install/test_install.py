"""An installed tree works wherever it is moved, and the example builds against it."""

import gzip
import os
import re
import shlex
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("HEDGEROW_BUILD") or ROOT / "build")


def output_of(*command, **env):
    return subprocess.check_output(command, env=os.environ | env, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    (path,) = prefix.rglob("libhedgerow.so")
    return path


def pkg_config(library, *arguments):
    found = output_of("pkg-config", *arguments, PKG_CONFIG_PATH=library.parent / "pkgconfig")
    return shlex.split(found)


def write_idx(path, array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    path.write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))


def test_the_command_runs_on_the_library_installed_with_it(prefix, library):
    command = prefix / "bin" / "hedgerow"
    assert str(prefix) in output_of("ldd", command)
    (version,) = pkg_config(library, "--modversion", "hedgerow")
    assert version in output_of(command, "--version")


def test_the_drop_in_tools_are_links_in_a_folder_of_their_own(prefix):
    assert [path.name for path in (prefix / "bin").iterdir()] == ["hedgerow"]
    links = list((prefix / "libexec" / "hedgerow" / "drop-in").iterdir())
    assert len(links) == 7
    for link in links:
        assert link.resolve() == prefix / "bin" / "hedgerow"
        assert output_of(link, "--help").startswith(f"Usage: {link.name} ")


def test_the_library_exports_exactly_what_the_header_declares(prefix, library):
    header = (prefix / "include" / "hedgerow.h").read_text()
    declared = re.findall(r"^HR_API [^(]*?(\w+)\(", header, re.MULTILINE)
    exported = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library)
    assert sorted(exported.split()) == sorted(declared)


def test_the_cuda_module_is_installed_beside_the_library(library):
    if not (BUILD / "libhedgerow_cuda.so").exists():
        pytest.skip("this build has no CUDA module")
    assert library.with_name("libhedgerow_cuda.so").exists()


def compiled(library, source, folder):
    flags = pkg_config(library, "--cflags", "--libs", "hedgerow", "zlib")
    output_of("cc", source, *flags, "-o", folder / source.stem)
    return folder / source.stem


def test_the_manuals_program_learns_xor(library, tmp_path):
    source = tmp_path / "xor.c"
    source.write_text((ROOT / "docs" / "c-api.md").read_text().split("```")[1].removeprefix("c"))
    printed = output_of(compiled(library, source, tmp_path), LD_LIBRARY_PATH=library.parent)
    assert printed.split() == ["same", "different", "different", "same"]


def test_the_service_answers_raw_rows_as_the_command_does(prefix, library, tmp_path):
    rows = [f"{i % 7},{'abc'[i % 3]},{i % 7 * 10 + i % 3}\n" for i in range(60)]
    (tmp_path / "old.csv").write_text("".join(["size,town,price\n", *rows]))
    (tmp_path / "new.csv").write_text("size,town\n2.5,b\n,c\n4,\n1,unseen\n")
    command, model = prefix / "bin" / "hedgerow", tmp_path / "model.hr"
    output_of(command, "train", "linear", tmp_path / "old.csv", "--target=price", "-o", model)
    _, *expected = output_of(command, "predict", model, tmp_path / "new.csv").split()

    requests = "town=b\tsize=2.5\ntown=c\nsize=4\nsize=1\ttown=unseen\nsize=inf\nsize=big\nx=1\n"
    answers = subprocess.check_output(
        [compiled(library, ROOT / "examples" / "serve.c", tmp_path), model],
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


def test_the_example_builds_with_pkg_config_and_scores_its_pictures(library, tmp_path):
    example = compiled(library, ROOT / "examples" / "fashion_mnist.c", tmp_path)

    # A picture's brightness gives its class, but one test picture in twenty is mislabelled.
    labels = np.arange(20) % 4
    pictures = 60 * labels[:, None, None] + np.random.default_rng(0).integers(20, size=(20, 28, 28))
    for part, given in (("train", labels), ("t10k", [1, *labels[1:]])):
        write_idx(tmp_path / f"{part}-images-idx3-ubyte.gz", pictures)
        write_idx(tmp_path / f"{part}-labels-idx1-ubyte.gz", np.array(given))

    printed = output_of(example, FASHION_MNIST=tmp_path, LD_LIBRARY_PATH=library.parent)
    assert "Accuracy: 95.00%" in printed
