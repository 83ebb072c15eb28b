"""A program written against any release works with this one, and the checks of that can fail."""

import json

import compat_abi
import compat_interface
import pytest
from record import HEADER, HERE, record

from hedgerow._built import built_file

LIBRARY = built_file("libhedgerow.so")
N_TREES = "HR_API int64_t hr_model_n_trees(const hr_model *model);"


def interface_of(release):
    return json.loads((release / "interface.json").read_text())


def test_the_c_abi_is_kept(release, tmp_path):
    library = compat_abi.stand_in(HEADER.read_text(), LIBRARY, tmp_path)
    assert compat_abi.breaks(release / "abi.xml", library) == ""


def test_declarations_options_flags_and_signatures_are_kept(release, today):
    found = compat_interface.breaks(interface_of(release), interface_of(today))
    assert not found, "\n".join(found)


def test_no_function_or_flag_is_overlooked(today):
    interface, abi = interface_of(today), (today / "abi.xml").read_text()
    for symbol in compat_abi.exports(LIBRARY):
        assert f"C {symbol}" in interface
        assert f"<function-decl name='{symbol}'" in abi
    spellings = {"-o", "--output=", "--seed=", "--random-state=", "--shrinking", "--no-shrinking"}
    assert spellings < {*interface["hedgerow train svm"]}
    for tool in LIBRARY.with_name("drop-in").iterdir():
        listed = compat_interface.help_of(tool.name).count("\n  -")
        assert sum(" takes " in fact for fact in interface[tool.name]) == listed


def test_a_recording_holds_no_path_and_is_never_overwritten(today):
    def contents():
        return {path: path.read_bytes() for path in today.rglob("*") if path.is_file()}

    before = contents()
    for path, content in before.items():
        assert bytes(HERE.parents[1]) not in content, path
        assert b"/tmp" not in content, path
    with pytest.raises(SystemExit, match="recorded only once"):
        record(today)
    assert contents() == before


# A change to the header; whether it breaks a binary, by abidiff; and whether it breaks a source.
@pytest.mark.parametrize(
    ("old", "new", "binary", "source"),
    [
        ("HR_U8 = 4,", "HR_U8 = 4, HR_NEW = 99,", False, False),
        ("} hr_array;", "int64_t added; } hr_array;", False, False),
        (N_TREES, N_TREES.replace("*model", "*renamed"), False, False),
        ("HR_U8 = 4,", "HR_U8 = 99,", True, True),
        ("} hr_column;", "int32_t added; } hr_column;", True, False),
        ("int32_t n_dims;", "int64_t added; int32_t n_dims;", True, True),
        (N_TREES, "", True, True),
        (N_TREES, N_TREES.replace("int64_t", "int32_t"), True, True),
        ("double *hessian);", "float *hessian);", True, True),
        (N_TREES, N_TREES.replace("const ", ""), False, True),
        ("int32_t n_dims;", "int32_t renamed;", False, True),
        ("hr_dtype dtype;\n} hr_array;", "float dtype; int64_t added; } hr_array;", False, True),
        ("HR_OPTION_UNSAVED = 1", "HR_OPTION_UNSAVED = 64", False, True),
    ],
)
def test_a_changed_header_is_judged_rightly(today, tmp_path, old, new, binary, source):
    header = HEADER.read_text()
    changed = header.replace(old, new)
    assert changed != header
    facts = (dict(compat_interface.of_header(text)) for text in (header, changed))
    assert bool(compat_interface.breaks(*facts)) == source
    if binary or not source:  # What abidiff overlooks depends on its version.
        library = compat_abi.stand_in(changed, LIBRARY, tmp_path)
        assert bool(compat_abi.breaks(today / "abi.xml", library)) == binary


def test_an_added_function_is_no_break_and_another_soname_is(today, tmp_path):
    header = HEADER.read_text()
    added = compat_abi.stand_in(f"{header} int hr_added(void) {{}}", LIBRARY, tmp_path)
    assert "hr_added" in compat_abi.exports(added)
    assert compat_abi.breaks(today / "abi.xml", added) == ""
    other = tmp_path / "other.xml"
    other.write_text((today / "abi.xml").read_text().replace(".so.0", ".so.1"))
    assert "SONAME" in compat_abi.breaks(other, added)


@pytest.mark.parametrize(
    ("later", "complaint"),
    [
        (lambda X, y=None, *, tol=0.1, added=1: 0, None),
        (lambda X=None, y=None, tol=0.1: 0, None),
        (lambda X, y=None, *, tol=0.2: 0, "lost 'tol=0.1'"),
        (lambda X, added=1, y=None, *, tol=0.1: 0, "lost '1: y'"),
        (lambda X, y=None, /, *, tol=0.1: 0, "lost 'y'"),
        (lambda X, y=None, *, tol=0.1, added: 0, "new 'needs added'"),
    ],
)
def test_a_changed_signature_is_judged_rightly(later, complaint):
    functions = (lambda X, y=None, *, tol=0.1: 0, later)
    found = compat_interface.breaks(
        *({"f": [*compat_interface.of_signature(f)]} for f in functions)
    )
    assert f"f: {complaint}" in found if complaint else not found
