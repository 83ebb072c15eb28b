"""Nothing is lost to a bad output, and users' text stays text."""

import os
import resource
import signal
import stat
from pathlib import Path

import pytest

WRITERS = ["train svm train.svm", "predict model.hr test.svm"]


@pytest.mark.parametrize(
    "line",
    [
        "train svm train.svm -o train.svm",
        "train svm train.svm -o ./train.svm",
        "train svm train.svm -o symbolic",
        "train svm hard -o train.svm",
        "train svm train.svm --labels test.svm -o test.svm",
        "predict model.hr test.svm -o test.svm",
        "predict model.hr test.svm -o model.hr",
    ],
)
def test_an_input_is_never_overwritten(hedgerow, model, line):
    Path("symbolic").symlink_to("train.svm")
    Path("hard").hardlink_to("train.svm")
    assert "overwrite the input" in hedgerow.fails(line, status=2)


def test_redirections_are_guarded_too(hedgerow, model):
    with Path("test.svm").open() as data:
        hedgerow.fails("predict model.hr - -o test.svm", stdin=data, status=2)
    with Path("test.svm").open("a") as data:
        hedgerow.fails("predict model.hr test.svm", stdout=data, status=2)


@pytest.mark.parametrize("path", ["absent/model.hr", ".", "x" * 300, "/proc/model.hr"])
def test_the_output_is_checked_before_the_data_is_read(hedgerow, path):
    assert f"cannot write {path}" in hedgerow.fails(f"train svm absent.svm -o {path}")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
@pytest.mark.parametrize("line", WRITERS)
def test_a_read_only_file_is_left_alone(hedgerow, model, write, line):
    Path(write("kept", "old")).chmod(0o444)
    assert "Permission denied" in hedgerow.fails(f"{line} -o kept")


def test_a_failure_leaves_an_older_file_whole(hedgerow, model, write):
    write("old", "precious")
    Path("late.svm").write_text(Path("test.svm").read_text() + "7 1:oops\n")
    assert "line 201" in hedgerow.fails("predict model.hr late.svm -o old --chunk-size 1K")
    assert "line 201" in hedgerow.fails("train svm late.svm -o old")


@pytest.mark.parametrize("line", WRITERS)
def test_running_out_of_room_leaves_an_older_file_whole(hedgerow, model, write, line):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    write("old", "precious")
    assert "too large" in hedgerow.fails(f"{line} -o old --device cpu", preexec_fn=limit_file_size)


def test_a_replaced_file_keeps_its_permissions_and_links(hedgerow, model, write):
    Path(write("private", "old")).chmod(0o600)
    Path("link").symlink_to("private")
    hedgerow.ok("predict model.hr test.svm -o link")
    hedgerow.ok("predict model.hr test.svm -o new", umask=0o027)
    assert Path("link").is_symlink()
    assert Path("private").read_text() == Path("new").read_text()
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o600
    assert stat.S_IMODE(Path("new").stat().st_mode) == 0o640


@pytest.mark.parametrize("line", WRITERS)
def test_a_pipe_is_written_in_place(hedgerow, model, line):
    hedgerow.ok(f"{line} -o file")
    os.mkfifo("pipe")
    process = hedgerow.start(f"{line} -o pipe")
    assert Path("pipe").read_bytes() == Path("file").read_bytes()
    assert process.wait() == 0
    assert Path("pipe").is_fifo()


def test_naming_standard_output_appends_to_it(hedgerow, model, write):
    with Path(write("log", "earlier")).open("a") as log:
        assert hedgerow.run("predict model.hr test.svm -o /dev/stdout", stdout=log).returncode == 0
    assert Path("log").read_text() == "earlier\n" + hedgerow.ok("predict model.hr test.svm")


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_a_model_is_not_mixed_with_the_report(hedgerow, blobs, path):
    assert "standard output" in hedgerow.fails(f"train svm train.svm -o {path}", status=2)


@pytest.mark.parametrize(
    "line",
    [
        "--version",
        "train svm --help",
        "devices",
        "info model.hr --json",
        "eval model.hr test.svm",
        "predict model.hr test.svm",
        "predict model.hr test.svm --decision",
    ],
)
def test_a_full_standard_output_is_a_failure(hedgerow, model, line):
    with Path("/dev/full").open("w") as full:
        assert "standard output: No space left" in hedgerow.fails(line, stdout=full)


def test_a_reader_that_leaves_ends_the_command_quietly(hedgerow, model):
    process = hedgerow.start("predict model.hr -")
    process.stdout.close()
    _, errors = process.communicate(Path("test.svm").read_bytes())
    assert (process.returncode, errors) == (-signal.SIGPIPE, b"")


def test_json_keeps_any_label(hedgerow, odd_labels):
    assert hedgerow.json("info model.hr")["classes"] == sorted(odd_labels)


def test_tables_hold_no_control_characters_and_stay_aligned(hedgerow, odd_labels, write):
    write("test.svm", "猫猫 1:1")
    for line in ["info model.hr", "eval model.hr test.svm"]:
        text = hedgerow.ok(line)
        assert "\\x1b[2Jgone" in text
        assert text.replace("\n", "").isprintable()
    matrix = text.split("predicted across)\n")[1].replace("猫", "XX").splitlines()
    assert len(matrix) == 1 + len(odd_labels)
    assert len({len(row) for row in matrix}) == 1


def test_labels_are_exact_for_programs_and_harmless_on_a_terminal(hedgerow, odd_labels):
    one_line_each = [label.replace("\n", "\\x0a") for label in odd_labels]
    assert hedgerow.ok("predict model.hr x.npy").split("\n")[:-1] == one_line_each
    _, terminal = hedgerow.start_on_terminal("predict model.hr x.npy", "stdout")
    shown = terminal.read_to_end().decode().split("\r\n")[:-1]
    assert len(shown) == len(odd_labels)
    assert "".join(shown).isprintable()


@pytest.mark.parametrize(
    ("name", "reported"),
    [
        ('a "b"\n\\é'.encode(), 'a "b"\n\\é'),
        (b"caf\xe9", "caf\\xe9"),
        (b"\xed\xa0\x80", "\\xed\\xa0\\x80"),  # A surrogate.
        (b"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"),  # Past the last code point.
    ],
)
def test_json_is_valid_for_any_file_name(hedgerow, blobs, name, reported):
    assert hedgerow.json("train svm train.svm -o", name, env={"LC_ALL": "C"})["model"] == reported
    assert hedgerow.json("info", name)["model"] == reported


def test_messages_hold_no_control_characters(hedgerow):
    assert "\\x1b[2J" in hedgerow.fails("info", "\x1b[2J")
    assert "\\x1b[2J" in hedgerow.fails("info", "--\x1b[2J", status=2)
