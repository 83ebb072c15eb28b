"""The C ABI as libabigail sees it.

libabigail reads debug information, which a release build lacks. The library is compiled against
the header, so a stand-in serves as well, and builds in a moment: the header with an empty body for
each function that the library exports, under the library's soname.
"""

import re
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def exports(library):
    return subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True).split()


def stand_in(header, library, folder):
    symbols = exports(library)
    dynamic = subprocess.check_output(["objdump", "-p", library], text=True)
    soname = re.search(r"SONAME +(\S+)", dynamic)[1]

    def defined(declaration):
        return f"{declaration[1]} {{}}" if declaration[2] in symbols else ""

    source = re.sub(r"^(HR_API [^(]*?(\w+)\([^;]*);", defined, header, flags=re.MULTILINE)
    # abidiff compares only the types that a function has, and a callback's may be cast to another.
    for name in re.findall(r"^typedef [^(;]*\(\*(\w+)\)", header, re.MULTILINE):
        source += f"void takes_{name}({name} callback) {{}}\n"
    (folder / "hedgerow.c").write_text(source)
    flags = ["-g", "-w", "-shared", "-fPIC", f"-Wl,-soname,{soname}"]
    subprocess.run(["gcc", *flags, "hedgerow.c", "-o", "libhedgerow.so"], cwd=folder, check=True)
    return folder / "libhedgerow.so"


def describe(library):
    """The text of a baseline. It holds no path, and x86-64 and arm64 lay these types out alike."""
    without = ["architecture", "comp-dir-path", "corpus-path", "elf-needed", "show-locs"]
    return subprocess.check_output(["abidw", *(f"--no-{x}" for x in without), library], text=True)


def breaks(baseline, library):
    """abidiff's report of what was removed or changed, or "" if there are only additions."""
    flags = ["--no-added-syms", "--no-architecture", "--no-default-suppression"]
    command = ["abidiff", *flags, "--suppressions", HERE / "growing.abignore", baseline, library]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode & 3, done.stderr  # The bits of abidiff's own failures.
    return done.stdout if done.returncode else ""
