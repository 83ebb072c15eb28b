"""The installed manual page renders, and the installed completions work in real shells."""

import contextlib
import gzip
import os
import pty
import re
import subprocess
import tty

import pytest

from tests.support.environment import PATIENCE

# What is typed before a tab, and the line that results.
COMPLETIONS = {
    "tr": "train",
    "--v": "--version",
    "svm-sc": "svm-scale",
    "help expl": "help explain",
    "train fo": "train forest",
    "train svm --ker": "train svm --kernel",
    "train forest --ker": "train forest --ker",
    "train svm --no-shr": "train svm --no-shrinking",
    "train svm --kernel si": "train svm --kernel sigmoid",
    "train svm --kernel=si": "train svm --kernel=sigmoid",
    "train svm --kernel=rbf --gam": "train svm --kernel=rbf --gamma",
    "tune boost --device cuda:0 --loss tw": "tune boost --device cuda:0 --loss tweedie",
    "train svm hou": "train svm houses.csv",
    "train svm --labels=hou": "train svm --labels=houses.csv",
    "train svm --probability hou": "train svm --probability houses.csv",
    "train smv --ker": "train smv --ker",
    "predict model.hr --int": "predict model.hr --interval",
    "svm-train -c 1 hou": "svm-train -c 1 houses.csv",
}


@pytest.fixture(scope="module")
def page(prefix):
    (path,) = (prefix / "share" / "man" / "man1").iterdir()
    source = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    plain = ["groff", "-man", "-ww", "-Tascii", "-P-cbou"]
    return subprocess.run(plain, input=source.decode(), capture_output=True, text=True, check=True)


def test_the_manual_page_renders_without_warnings(page):
    assert page.stderr == ""
    assert page.stdout.startswith("HEDGEROW(1)")


def test_the_manual_page_has_every_word_of_every_help(output_of, prefix, page):
    def squeezed(text):
        return "".join(text.split())

    command, manual = prefix / "bin" / "hedgerow", squeezed(page.stdout)
    overview = output_of(command, "--help")
    names = re.findall(r"^  ([a-z]+)  +[A-Z]", overview, re.MULTILINE)
    names += re.findall(r"  (\w+-(?:train|predict|scale))", overview)
    learners = re.search("Learners: (.*)", overview)[1].split(", ")
    assert len(names) >= 18
    for line in [*names, *(f"train {learner}" for learner in learners)]:
        assert f"hedgerow{line.split()[0]}" in manual
        flags = re.findall(
            r"^ {2,6}-.*(?:\n {10,}.*)*", output_of(command, "help", *line.split()), re.MULTILINE
        )
        assert flags
        for flag in flags:
            assert squeezed(flag) in manual


def set_up(shell, share):
    """The arguments that start a shell without a user's settings, and the line that it needs."""
    if shell == "bash":
        return ["--norc"], f". {share}/bash-completion/completions/hedgerow"
    (function,) = share.glob("zsh/*/_hedgerow")
    return ["-f"], f"bindkey -e; fpath+=({function.parent}); autoload compinit; compinit -D -u"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_tab_completes(prefix, shell, tmp_path):
    (tmp_path / "houses.csv").touch()
    arguments, first_line = set_up(shell, prefix / "share")
    # Ctrl-A goes to the start of the completed line, to make it the words of an echo.
    lines = [f"hedgerow {typed}\t\x01echo >>lines " for typed in COMPLETIONS]
    keyboard, terminal = pty.openpty()
    tty.setraw(terminal)
    env = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": tmp_path, "TERM": "vt100"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    with subprocess.Popen(
        ["timeout", "--foreground", "-sKILL", str(PATIENCE), shell, *arguments, "-i"],
        cwd=tmp_path,
        env=env,
        start_new_session=True,
        **streams,
    ):
        os.close(terminal)
        os.write(keyboard, "\n".join([first_line, *lines, "exit\n"]).encode())
        with contextlib.suppress(OSError):  # EIO, once the shell has ended.
            while os.read(keyboard, 4096):
                pass
    os.close(keyboard)
    completed = (tmp_path / "lines").read_text().splitlines()
    assert completed == [f"hedgerow {line}" for line in COMPLETIONS.values()]
