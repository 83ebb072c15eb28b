"""Starts the `hedgerow` command, a C program that is installed inside the package."""

import os
import signal
import sys
from typing import NoReturn

from ._built import built_file


def main() -> NoReturn:
    """Becomes the command, so that signals and the exit status are its own."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec inherits that.
        signal.signal(number, signal.SIG_DFL)
    # The name goes along, since a link named svm-train, say, makes it that tool.
    os.execv(built_file("hedgerow"), sys.argv)


if __name__ == "__main__":
    main()
