"""The command line itself: help, flags and mistakes in them."""

import lzma
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

LEARNERS = ["svm", "linear", "forest", "boost"]
COMMANDS = ["train", "predict", "eval", "cv", "tune", "compare", "explain", "info", "devices"]
TRAIN = "train svm train.svm -o model.hr"


def test_version(hedgerow):
    assert re.fullmatch(r"hedgerow \d+\.\d+\.\d+\n", hedgerow.ok("--version"))


def test_help_lists_the_commands_and_learners(hedgerow):
    text = hedgerow.ok("--help")
    assert all(f"\n  {command} " in text for command in COMMANDS)
    assert "Learners: svm, linear, forest, boost\n" in text


def test_no_arguments_is_a_mistake_that_shows_the_help(hedgerow):
    result = hedgerow.run("")
    assert (result.returncode, result.stdout) == (2, b"")
    assert result.stderr == hedgerow.ok("--help")


@pytest.mark.parametrize("command", [*COMMANDS, *(f"train {name}" for name in LEARNERS)])
def test_each_command_has_help(hedgerow, command):
    text = hedgerow.ok(f"{command} --help")
    assert text.startswith(f"Usage: hedgerow {command}")
    assert text == hedgerow.ok(f"{command} -h") == hedgerow.ok(f"help {command}")


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_examples_in_the_help_run(hedgerow, blobs, command):
    x, y, _, y_test = blobs
    hedgerow.ok(f"{TRAIN} --probability")
    hedgerow.ok("train forest train.svm -o forest.hr")
    np.save("x.npy", x)
    np.save("normal.npy", x)
    np.save("y.npy", y)
    np.savetxt("weights.txt", np.ones(len(y_test if command == "eval" else y)))
    dump_svmlight_file(x, x[:, 0], "prices.svm")
    dump_svmlight_file(abs(x), y, "words.svm")
    dump_svmlight_file(x, y > 7, "queries.svm", query_id=np.arange(len(y)) // 10)
    hedgerow.ok("train boost prices.svm -o prices.hr --budget 0.5")
    visits = np.c_[x[:, 0], np.arange(len(y)) // 10, y]
    np.savetxt("visits.csv", visits, delimiter=",", header="age,customer,bought", comments="")
    rows = (f"{i},{'abc'[i % 3]},{row[0]},{row[1]}\n" for i, row in enumerate(x))
    Path("houses.csv").write_text("".join(["id,town,area,price\n", *rows]))
    hedgerow.ok("train linear houses.csv --target price --ignore id -o houses.hr")
    Path("valid.svm").write_bytes(Path("test.svm").read_bytes())
    Path("new.svm").write_bytes(Path("test.svm").read_bytes())
    Path("huge.svm.xz").write_bytes(lzma.compress(Path("test.svm").read_bytes()))
    Path("train.svm.xz").write_bytes(lzma.compress(Path("train.svm").read_bytes()))
    examples = hedgerow.ok(f"{command} --help").split("Examples:\n")[1].splitlines()
    assert examples
    for example in examples:
        hedgerow.ok("", *shlex.split(example.replace("cuda", hedgerow.device))[1:])


def test_a_learners_help_has_every_option_that_a_model_keeps(hedgerow, model):
    text = hedgerow.ok("train svm --help")
    assert len(model["options"]) > 10
    for name in [*model["options"], "no_shrinking", "random_state", "labels", "time_limit"]:
        assert f"--{name.replace('_', '-')}" in text
    assert "linear|poly" in text
    assert "Default: rbf." in " ".join(text.split())


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learners_help_is_in_columns_and_has_its_own_examples(hedgerow, learner):
    _, *sections, _, examples = hedgerow.ok(f"train {learner} --help").split("\n\n")
    for line in "\n".join(sections).splitlines():
        flags = r"(  -\w, | {6})--\S+(, --\S+)*"
        assert re.fullmatch(rf" \w.*:|{flags}|(?={flags}  | {{29}}).{{27}}  \S.{{,49}}", line)
    assert {line.split()[2] for line in examples.splitlines()[1:]} == {learner}


def test_prediction_takes_only_the_options_that_act_then(hedgerow, model):
    assert "--break-ties" in hedgerow.ok("predict --help")
    assert "'--gamma'" in hedgerow.fails("predict model.hr test.svm --gamma 1", status=2)
    for command in ["predict", "eval"]:
        line = f"{command} model.hr test.svm --threads 1 --max-memory 1G"
        hedgerow.ok(line)
        assert "'--time-limit'" in hedgerow.fails(f"{line} --time-limit 1", status=2)


@pytest.mark.parametrize(
    ("flags", "name", "value"),
    [
        ("--C 2.5", "C", 2.5),
        ("--C=2.5", "C", 2.5),
        ("--C 3 --C 4", "C", 4),
        ("--coef0 -1.5", "coef0", -1.5),
        ("--max-iter 5000", "max_iter", 5000),
        ("--random-state 12 --n-jobs 1", "seed", 12),
        ("--no-shrinking", "shrinking", False),
        ("--no-shrinking --shrinking", "shrinking", True),
        ("--gamma auto", "gamma", "auto"),
        ("--class-weight balanced", "class_weight", "balanced"),
    ],
)
def test_flags_set_options(hedgerow, blobs, flags, name, value):
    hedgerow.ok(f"{TRAIN} {flags}")
    assert hedgerow.json("info model.hr")["options"][name] == value


def test_flags_and_operands_mix_in_any_order(hedgerow, model):
    Path("train.svm").rename("-odd")
    hedgerow.ok("train svm -oother.hr -- -odd")
    assert Path("other.hr").read_bytes() == Path("model.hr").read_bytes()
    assert hedgerow.json("info model.hr", env={"POSIXLY_CORRECT": "1"})["learner"] == "svm"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian svm train.svm", "unknown command 'trian'"),
        ("--verison", "unknown option '--verison'"),
        ("train smv train.svm -o model.hr", "unknown learner 'smv'; the learners are: svm"),
        ("train", "followed by a learner: svm"),
        ("train -o model.hr svm train.svm", "followed by a learner: svm"),
        ("train svm -o model.hr", "DATA is missing"),
        ("train svm train.svm", "-o MODEL is missing"),
        ("train svm train.svm --output=", "empty"),
        ("info", "MODEL is missing"),
        ("devices cpu", "unexpected argument 'cpu'"),
        ("predict model.hr test.svm --json", "unknown option '--json'"),
        (f"{TRAIN} test.svm", "unexpected argument 'test.svm'"),
        (f"{TRAIN} --gama 1", "unknown option '--gama'; did you mean --gamma?"),
        (f"{TRAIN} --max_iter=5", "unknown option '--max_iter'; did you mean --max-iter?"),
        (f"{TRAIN} --c 1", "unknown option '--c'; did you mean --C?"),
        (f"{TRAIN} -c 1", "unknown option '-c'; did you mean --C?"),
        (f"{TRAIN} --frobnicate", "unknown option '--frobnicate'; see"),
        (f"{TRAIN} --gamma", "--gamma needs a value"),
        (f"{TRAIN} --shrinking=false", "--shrinking takes no value"),
    ],
)
def test_mistakes_are_named(hedgerow, blobs, line, message):
    assert message in hedgerow.fails(line, status=2)


@pytest.mark.parametrize("flag", ["--kern=linear", "--coef=1", "--js", "--hel"])
def test_abbreviations_are_refused(hedgerow, blobs, flag):
    assert "did you mean" in hedgerow.fails(f"{TRAIN} {flag}", status=2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", "0"),
        ("C", "nan"),
        ("C", "1,5"),
        ("gamma", "-1"),
        ("tol", "-0.1"),
        ("degree", "2.5"),
        ("kernel", "rfb"),
        ("threads", "many"),
        ("device", "tpu"),
        ("format", "xls"),
    ],
)
def test_impossible_values_are_refused_before_any_file_is_read(hedgerow, name, value):
    message = hedgerow.fails(f"train svm absent.svm -o model.hr --{name} {value}", status=2)
    assert name in message
    assert value in message
