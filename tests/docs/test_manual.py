"""The manual's examples run, and its links lead somewhere.

Every fenced block that names a language is run, unless a rule of NOT_RUN matches it. The blocks of
a page run in order, in one folder, which conftest.py stocks.
"""

import re
import subprocess
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tests.support.environment import PATIENCE, ROOT

MANUAL = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
MARKDOWN = MarkdownIt().enable("table")

# Why a block is skipped, and a pattern that a line of it then has.
NOT_RUN = {
    "builds, installs or tests the project": r"^(sudo )?(make|apt|ctest) |pip install \.",
    "needs an installed library, as in tests/install": r"pkg-config --|^find_package\(",
    "needs a GPU": r'--device cuda|device="cuda"',
    "needs ranks, as in tests/mpi": r"^mpirun |^from mpi4py ",
    "is a benchmark": r"-m bench\b",
    "is a part of a C test": r"RUN_DEVICE_TESTS",
}

# What a piece of C may use without declaring it.
C_CONTEXT = """
#include <math.h>
#include <stdio.h>
#include <hedgerow.h>
void check(hr_context *ctx, hr_status status);
hr_context *ctx;
hr_data *data, *valid, *fresh;
hr_options *options, *reader, *settings;
hr_search *search;
hr_model *model;
hr_arrays *results;
hr_row_predictor *predictor;
double *predictions, *ends;
int communicator, MPI_Comm_c2f(int);
"""
CC = ["cc", "-std=c17", "-Wall", "-Wpedantic", "-Werror", "-Wno-unused", f"-I{ROOT}/include"]


@cache
def tokens(page):
    return MARKDOWN.parse((ROOT / page).read_text("utf-8"))


def examples(page):
    return [token for token in tokens(page) if token.type == "fence" and token.info]


def reason_to_skip(block):
    matching = (why for why, rule in NOT_RUN.items() if re.search(rule, block.content, re.M))
    return next(matching, None)


def cases():
    """One for each page's blocks that run, and a skipped one for each other block."""
    for page in MANUAL:
        blocks = examples(page)
        if running := [block for block in blocks if not reason_to_skip(block)]:
            yield pytest.param(page, running, id=page)
        for block in filter(reason_to_skip, blocks):
            skip = pytest.mark.skip(f"an example that {reason_to_skip(block)}")
            yield pytest.param(page, [block], id=f"{page}:{block.map[0] + 1}", marks=skip)


def run(*command, feed=""):
    subprocess.run(command, input=feed, text=True, check=True, timeout=PATIENCE)


def run_shell(script):
    run("bash", "-euxo", "pipefail", "-c", script)


def run_c(source):
    """Runs a whole program, and only compiles a function or some statements."""
    if "int main(" in source:
        run(*CC, "-xc", "-", "-lhedgerow", "-o", "program", feed=source)
        run("./program")
    else:
        piece = source if source.startswith("static ") else f"void example(void) {{\n{source}}}"
        run(*CC, "-fsyntax-only", "-xc", "-", feed=C_CONTEXT + piece)


@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(("page", "blocks"), list(cases()))
def test_the_examples_run(page, blocks, names):
    for block in blocks:
        print(f"{page}, line {block.map[0] + 1}")
        match block.info:
            case "sh":
                run_shell(block.content)
            case "console":
                run_shell("\n".join(re.findall(r"^\$ (.*)", block.content, re.M)))
            case "python":
                source = "\n" * (block.map[0] + 1) + block.content  # Tracebacks then show the page.
                exec(compile(source, ROOT / page, "exec"), names)
            case "c":
                run_c(block.content)
            case language:
                pytest.fail(f"nothing runs a block of {language}")


def anchors(page):
    """As GitHub makes them of the headings."""
    found = tokens(page)
    titles = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    html = MARKDOWN.render((ROOT / page).read_text("utf-8"))
    return set(re.findall(r'<\w+ [^>]*?(?:href|src)="(?!\w+:)(.*?)"', html))


@pytest.mark.parametrize("page", [*MANUAL, "CONTRIBUTING.md", "bench/README.md"])
def test_the_relative_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not resolves(link)] == []
