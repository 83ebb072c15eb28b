"""The tools fail as the originals do, and lose nothing when they do."""

import subprocess
from pathlib import Path

import pytest
from dropin_text import read

TOOLS = [
    *(f"{kit}-{job}" for kit in ("svm", "liblinear", "thundersvm") for job in ("train", "predict")),
    "svm-scale",
]
TRAINERS = ["svm-train", "liblinear-train"]


@pytest.fixture(autouse=True)
def _small_files(ours, theirs, write):
    write("data", "1 1:1 2:0.5 / 2 1:-1 / 1 2:2 / 1 1:3")
    theirs.ok("svm-train data svm-model")
    theirs.ok("liblinear-train data liblinear-model")


SVM_FAULTS = ["-s 5", "-t 5", "-g -1", "-t 1 -d -1", "-m 0", "-e 0", "-c 0", "-s 1 -n 0", "-h 2"]
SVM_FAULTS += ["-s 2 -n 1.5", "-s 3 -p -1", "-b 2", "-s 1 -n 0.6", "-c 0 -e 0", "-t 4", "-v 1"]
LINEAR_FAULTS = ["-s 8", "-e 0", "-c 0", "-s 11 -p -1", "-v 1", "-C -s 1", "-z 1"]


@pytest.mark.parametrize(
    "line",
    [
        *(f"svm-train {flags} data" for flags in [*SVM_FAULTS, "-z 1"]),
        *(f"liblinear-train {flags} data" for flags in LINEAR_FAULTS),
        *(f"{tool} {rest}" for tool in TRAINERS for rest in ("", "-c", "absent", "data absent/m")),
        *(
            f"{kit}-predict {rest}"
            for kit in ("svm", "liblinear")
            for rest in (
                "",
                f"absent {kit}-model out",
                "data absent /dev/null",
                f"data {kit}-model absent/out",
                f"-b 1 data {kit}-model /dev/null",
            )
        ),
        "svm-predict -z 1 data svm-model out",
        *(f"svm-scale {rest}" for rest in ("", "-z 1 data", "absent", "data data")),
    ],
)
def test_the_same_complaint_and_status(ours, theirs, line):
    assert ours.fails(line) == theirs.fails(line)
    assert ours.run(line).stdout.startswith("Usage: ") == ("Usage: " in theirs.run(line).stdout)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("-s 21 -B 1", "ERROR: prob->bias >=0, but this is ignored in ONECLASS_SVM\n"),
        ("-s 0 -R", "ERROR: To not regularize bias, must specify -B 1 along with -R\n"),
        ("-s 1 -B 1 -R", "ERROR: -R option supported only for solver L2R_LR, "),
    ],
)
def test_the_complaints_of_later_releases(ours, flags, complaint):
    assert ours.fails(f"liblinear-train {flags} data").startswith(complaint)


@pytest.mark.parametrize("kit", ["svm", "liblinear"])
@pytest.mark.parametrize(
    "row", ["", "cat 1:1", "1,2 1:1", "1 2:1 1:1", "1 1:1 1:2", "1 -1:1", "1 1:x", "1 qid:1 1:1"]
)
def test_a_malformed_row_is_named_by_its_line(ours, theirs, write, kit, row):
    write("data", f"1 1:1 / 2 1:2 / {row} / 1 1:3")
    write("old", "precious")
    complaint = theirs.fails(f"{kit}-train data old")
    assert ours.fails(f"{kit}-train data old") == complaint
    assert ours.fails(f"{kit}-predict data {kit}-model old") == complaint


@pytest.mark.parametrize(
    ("line", "rows"),
    [("liblinear-train data", "1 0:1 / 2 1:1"), ("svm-train -t 4 data", "1 0:1 1:1 / 2 0:2 1:1")],
)
def test_index_zero_is_checked_alike(ours, theirs, write, line, rows):
    write("data", rows)
    assert ours.fails(line) == theirs.fails(line)


@pytest.mark.parametrize("tool", TRAINERS)
def test_a_weight_for_no_class_is_only_a_warning(ours, theirs, tool):
    got, want = (tools.run(f"{tool} -q -w9 2 data") for tools in (ours, theirs))
    assert (got.returncode, got.stdout, got.stderr) == (0, "", want.stderr)


@pytest.mark.parametrize("tool", TRAINERS)
@pytest.mark.parametrize(
    ("flags", "text", "cause"),
    [
        ("", "", "no rows"),
        ("", "1 1:nan\n2 1:1\n", "line 1"),
        ("", "1 1:1\n3e9 1:2\n", "line 2"),
        ("-c 1,5", "1 1:1\n2 1:2\n", "'1,5'"),
        ("-wcat 2", "1 1:1\n2 1:2\n", "'cat'"),
        ("-w2 -1", "1 1:1\n2 1:2\n", "-w2 is negative"),
    ],
)
def test_what_the_originals_would_misread_is_refused(ours, tool, flags, text, cause):
    Path("data").write_text(text)
    assert cause in ours.fails(f"{tool} {flags} data")


@pytest.mark.parametrize("tool", TRAINERS)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("\n", " # remark\n"),
        lambda text: "\ufeff" + text.rstrip(),
    ],
)
def test_a_file_saved_another_way_gives_the_same_model(ours, tool, resave):
    ours.ok(f"{tool} data clean")
    ours.ok(f"{tool} /dev/stdin other", feed=resave(read("data")))
    assert read("other") == read("clean")


@pytest.mark.parametrize(
    "line",
    [
        "svm-train data data",
        "liblinear-train data ./data",
        "svm-predict data svm-model data",
        "svm-predict data svm-model svm-model",
        "svm-scale -s data data",
    ],
)
def test_no_output_replaces_an_input(ours, line):
    assert "overwrite" in ours.fails(line)


@pytest.mark.parametrize("line", ["svm-train data", "svm-predict data svm-model"])
def test_a_full_disk_is_an_error(ours, line):
    assert "No space left" in ours.fails(line, "/dev/full")


@pytest.mark.parametrize(("model", "cause"), [("liblinear-model", "linear"), ("cut", "line")])
def test_an_unusable_model_is_refused_with_the_cause(ours, model, cause):
    Path("cut").write_text(read("svm-model")[:-4])
    reason, complaint = ours.fails(f"svm-predict data {model} out").splitlines()
    assert cause in reason
    assert complaint == f"can't open model file {model}"


def test_the_model_is_named_after_the_data_in_the_current_folder(ours):
    Path("folder").mkdir()
    Path("data").rename("folder/my rows.txt")
    ours.ok("svm-train", "folder/my rows.txt")
    assert read("my rows.txt.model").startswith("svm_type c_svc\n")


def test_the_environment_names_the_device(ours, monkeypatch):
    monkeypatch.setenv("HEDGEROW_DEVICE", "cuda:99")
    assert "cuda:99" in ours.fails("svm-train data")


def test_each_tool_is_a_link_and_a_subcommand(ours):
    assert sorted(link.name for link in ours.folder.iterdir()) == sorted(TOOLS)
    command = ours.folder.parent / "hedgerow"
    listing = subprocess.check_output([command, "--help"], text=True).split()
    for tool in TOOLS:
        usage = ours.run(tool).stdout
        assert usage.startswith(f"Usage: {tool} ")
        assert tool in listing
        assert subprocess.check_output([command, tool, "--help"], text=True) == usage
        assert subprocess.check_output([command, "help", tool], text=True) == usage
