"""The ctypes declarations say what hedgerow.h says, as the C compiler reads it."""

import ctypes
import os
import re
import subprocess

import hedgerow
from hedgerow import _library
from tests.support.environment import ROOT

HEADER = ROOT / "include" / "hedgerow.h"
STRUCTS = {
    "hr_progress": _library.Progress,
    "hr_device": _library.DeviceInfo,
    "hr_option_info": _library.OptionInfo,
    "hr_array": _library.Array,
    "hr_column": _library.Column,
}


def claims():
    for status in _library.Status:
        yield f"HR_{status.name} == {status.value}"
    for kind in _library.WarningKind:
        yield f"HR_WARN_{kind.name} == {kind.value}"
    for kind in _library.OptionType:
        yield f"HR_OPT_{kind.name} == {kind.value}"
    for dtype, code in _library.DTYPE_CODES.items():
        yield f"HR_{dtype.kind.upper()}{8 * dtype.itemsize} == {code}"
    for name in ("STRING", "OPTION_UNSAVED", "OPTION_PREDICTION"):
        yield f"HR_{name} == {getattr(_library, name)}"
    for name, struct in STRUCTS.items():
        yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
        for member, _ in struct._fields_:
            yield f"offsetof({name}, {member}) == {getattr(struct, member).offset}"
            yield f"sizeof((({name} *)0)->{member}) == {getattr(struct, member).size}"


def test_constants_and_structs_match_the_header():
    source = "#include <stddef.h>\n" + "".join(f'_Static_assert({c}, "{c}");\n' for c in claims())
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-include", HEADER, "-xc", "-"]
    done = subprocess.run(command, input=source, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_prototypes_match_the_header_in_the_width_of_every_argument():
    def width(declaration):
        if re.search(r"\*|_fn |hr_callback |int64_t|double", declaration):
            return 8
        return 0 if declaration.strip() == "void" else 4

    declared = {
        name: [width(result), *filter(None, map(width, arguments.split(",")))]
        for result, name, arguments in re.findall(
            r"^HR_API (.*?)(hr_\w+)\(([^)]*)\);", HEADER.read_text(), re.MULTILINE
        )
    }
    for name, types in _library.PROTOTYPES.items():
        assert [ctypes.sizeof(kind) if kind else 0 for kind in types] == declared[name], name


def test_the_version_is_the_headers():
    numbers = re.findall(r"#define HR_VERSION_\w+ (\d+)", HEADER.read_text())
    assert hedgerow.__version__ == ".".join(numbers)


def test_every_public_name_resolves():
    assert all(hasattr(hedgerow, name) for name in hedgerow.__all__)
    assert not hasattr(hedgerow, "Svc")


def test_a_missing_build_is_named(python, tmp_path):
    done = python("-c", "from hedgerow import SVC", check=False, HEDGEROW_BUILD=str(tmp_path))
    assert f"ImportError: {tmp_path}/libhedgerow.so.0 does not exist" in done.stderr


def test_the_launcher_is_a_drop_in_tool_under_that_name(python, tmp_path):
    script = tmp_path / "svm-scale"
    script.write_text("from hedgerow.__main__ import main; main()")
    assert python(script, "--help").stdout.startswith("Usage: svm-scale ")


def test_the_launcher_keeps_the_commands_exit_status_and_skips_heavy_imports(python, tmp_path):
    done = python("-X", "importtime", "-m", "hedgerow", "--version")
    assert hedgerow.__version__ in done.stdout
    assert "numpy" not in done.stderr
    done = python("-m", "hedgerow", "info", tmp_path / "absent.hr", check=False)
    assert done.returncode != 0
    assert "absent.hr" in done.stderr
