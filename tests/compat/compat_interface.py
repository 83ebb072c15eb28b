"""The public interface, as a list of facts about each subject: an option, a command, a class ...

A later release may add subjects and facts, and take none away. A fact that starts with "needs " is
a demand on the caller, so for that the rule is the other way round.
"""

import dataclasses
import importlib
import inspect
import itertools
import json
import os
import pkgutil
import re
import subprocess
import tempfile
import typing
from ctypes import c_char_p, c_int64, c_void_p

from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin
from sklearn.model_selection import GridSearchCV

import hedgerow
from hedgerow._built import built_file
from hedgerow._context import Context
from hedgerow._library import OPTION_UNSAVED, OptionType, lib
from hedgerow._options import option_table

# The library does not give an option's range, so it is asked about each of these.
PROBES = ["-1", "0", "0.5", "1", "1.0", "1.5", "2", "1000000"]
NUMERIC = {OptionType.INT, OptionType.REAL, OptionType.AMOUNT, OptionType.BYTES}
BASES = [BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin, GridSearchCV, RuntimeError]


def breaks(old, new):
    """A line for each way in which `new` fails a program that was written against `old`."""
    found = [f"{subject} is gone" for subject in old if subject not in new]
    for subject in filter(new.__contains__, old):
        for fact in sorted({*old[subject]} ^ {*new[subject]}):
            if fact.startswith("needs ") == (fact in new[subject]):
                found.append(f"{subject}: {'new' if fact in new[subject] else 'lost'} '{fact}'")
    return found


def of_header(header):
    """What abidiff passes over: names, `const`, constants, and structs that may grow."""
    code = " ".join(re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL).split())
    yield "C macros", re.findall(r"#define (HR_\w+)", code)
    yield "C types", re.findall(r"(?:}|typedef struct \w+) (\w+);", code)
    yield "C constants", re.findall(r"\bHR_\w+ = [^,} ]+", code)
    for name, fields in re.findall(r"struct (\w+) {(.*?); }", code):
        yield f"C struct {name}", [f"{i}: {x.strip()}" for i, x in enumerate(fields.split(";"))]
    calls = r"(?:HR_API|typedef) ([\w *]+?)(?:\(\*)?(hr_\w+)\)?\(([^()]*)\);"
    for result, name, parameters in re.findall(calls, code):
        types = re.sub(r" ?(?<=[\w*] |.\*)\w+(?=,|$)", "", parameters)
        yield f"C {name}", [f"{result}({types})"]


def learners():
    lib.hr_learner_name.restype = c_char_p
    names = (lib.hr_learner_name(c_int64(i)) for i in itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


def accepts(group, name, value):
    context, options = Context(), c_void_p()
    try:
        if group == "context":
            context.call(lib.hr_context_set, name.encode(), value.encode())
        else:
            context.call(lib.hr_options_new, group.encode(), options)
            context.call(lib.hr_options_set, options, name.encode(), value.encode())
    except ValueError:
        return False
    finally:
        lib.hr_options_free(options)
    return True


def of_options():
    for group in [*learners(), "reader", "search", "explain", "context"]:
        for option in option_table(group):
            facts = [f"type {option.type.name}", f"default {option.default}"]
            facts += [f"alias {option.alias}"] * bool(option.alias)
            facts += [f"word {word}" for word in option.words]
            facts += [f"flag {1 << bit}" for bit in range(32) if option.flags >> bit & 1]
            facts += ["saved"] * (not option.flags & OPTION_UNSAVED)
            if option.type in NUMERIC:
                facts += [f"takes {x}" for x in PROBES if accepts(group, option.name, x)]
            yield f"option {group} {option.name}", facts


def help_of(*words):
    return subprocess.check_output([built_file("hedgerow"), *words, "--help"], text=True)


def flags_in(text):
    """Each spelling, with "=" after one that takes a value."""
    rows = re.findall(r"^ {2,6}((?:-\S+, )*-\S+)", text, re.MULTILINE)
    return [re.sub("=.*", "=", flag) for row in rows for flag in row.split(", ")]


def operands_in(text):
    usage = text.splitlines()[0]
    return "operands " + " ".join(re.findall(r"(?<= )(?:-o|\[?[A-Z]+]?)(?= |$)", usage))


def of_commands():
    overview = help_of()
    yield "hedgerow", flags_in(overview)
    for command in re.findall(r"^  ([a-z]+)  +[A-Z]", overview, re.MULTILINE):
        takes_learner = "LEARNER" in operands_in(help_of(command))
        for words in [[command, x] for x in learners()] if takes_learner else [[command]]:
            text = help_of(*words)
            yield " ".join(["hedgerow", *words]), [operands_in(text), *flags_in(text)]


def of_reports(release):
    """The keys that --json gives."""
    rows, models = release / "rows", release / "models"
    data = [rows / "f32.npy", "--labels", rows / "animal.txt", "--device=cpu"]
    lines = {
        "cv": ["linear", *data],
        "tune": ["svm", *data, "--C=1,2", "-o", os.devnull],
        "compare": [*data, "--folds=2"],
        "explain": [models / "forest-extra.hr", rows / "f32.npy", "--labels", rows / "amount.txt"],
        "inspect": [rows / "houses.csv"],
        "devices": [],
    }
    for learner in learners():
        lines[f"train {learner}"] = [*data, "-o", os.devnull]
        lines[f"info of {learner}-table"] = [models / f"{learner}-table.hr"]
        lines[f"eval of {learner}-table"] = [models / f"{learner}-table.hr", rows / "houses.csv"]
    for name, words in lines.items():
        line = [built_file("hedgerow"), *name.partition(" of ")[0].split(), *words, "--json"]
        done = subprocess.run(line, capture_output=True, check=True)
        yield f"--json of {name}", list(json.loads(done.stdout))


def takes(link, flag, n_values):
    """Whether a tool, given a flag with so many values, goes on to the first of its files."""
    values = ["0"] if flag == "-l" else ["2", "3"][:n_values]
    files = ["first"] if link.name == "svm-scale" else ["first", "second", "third"]
    with tempfile.TemporaryDirectory() as empty:
        said = subprocess.run([link, flag, *values, *files], cwd=empty, capture_output=True)
    return bool(re.search(b"can't open .*first", said.stderr))


def of_tools():
    """A tool's help is not made from its parser, so each flag of it is also tried."""
    for link in sorted(built_file("hedgerow").with_name("drop-in").iterdir()):
        text = help_of(link.name)
        facts = [operands_in(text)]
        for row in re.findall(r"^  (-\w+(?: [A-Z01|]+(?= ))*)", text, re.MULTILINE):
            flag, *values = row.replace("LABEL", "1").split()
            if takes(link, flag, len(values)):
                facts.append(f"{flag[:2]} takes {len(values)}")
        yield link.name, facts


def of_signature(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, p in enumerate(parameters):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield p.kind.description
            continue
        if p.kind is not p.KEYWORD_ONLY:
            yield f"{place}: {p.name}"
        if p.kind is not p.POSITIONAL_ONLY:
            yield p.name
        yield f"needs {p.name}" if p.default is p.empty else f"{p.name}={p.default!r}"


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("hedgerow")


def classes_in(hint):
    """Those of the package that a type annotation names."""
    for part in typing.get_args(hint):
        yield from classes_in(part)
    if is_ours(hint):
        yield hint


def of_class(name, kind):
    """What it inherits from scikit-learn changes with that library, so only the bases are named."""
    facts = [f"is a {base.__name__}" for base in BASES if issubclass(kind, base)]
    members = {m for base in filter(is_ours, kind.__mro__) for m in vars(base) if m[0] != "_"}
    if issubclass(kind, BaseEstimator):
        yield f"{name}()", list(of_signature(kind))
        members -= {*inspect.signature(kind).parameters}
    elif dataclasses.is_dataclass(kind):  # A result, which only the package makes.
        for field in dataclasses.fields(kind):
            facts.append(field.name)
            members.discard(field.name)
            for inner in classes_in(field.type):
                yield from of_class(f"{name}.{field.name}", inner)
    for member in sorted(members):
        value = getattr(kind, member)
        if not callable(value):
            facts.append(member)
        elif is_ours(value):
            yield f"{name}.{member}()", list(of_signature(value))
    yield name, facts


def of_python():
    public = [m.name for m in pkgutil.iter_modules(hedgerow.__path__) if m.name[0] != "_"]
    for module in [hedgerow, *(importlib.import_module(f"hedgerow.{name}") for name in public)]:
        yield f"import {module.__name__}", list(module.__all__)
    for name in hedgerow.__all__:
        thing = getattr(hedgerow, name)
        if inspect.isclass(thing):
            yield from of_class(name, thing)
        elif callable(thing):
            yield f"{name}()", list(of_signature(thing))


def describe(header, release):
    """`release` is a folder that has its rows and models already."""
    commands = itertools.chain(of_commands(), of_reports(release), of_tools())
    return dict(itertools.chain(of_header(header), of_options(), commands, of_python()))
