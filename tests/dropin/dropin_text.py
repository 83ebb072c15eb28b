"""Comparing what two programs wrote: the words and the spacing exactly, the numbers nearly."""

import re
from pathlib import Path

import numpy as np

# The labels of a problem, in order of first appearance.
SIGNS, TWO, FOUR, NUMBERS = (-1, 1), (5, 2), (40, -3, 100, 7), None

NUMERAL = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")


def numbers(text):
    return np.array(NUMERAL.findall(text), dtype=float)


def assert_alike(got, want, tolerance):
    assert NUMERAL.sub("#", got) == NUMERAL.sub("#", want)
    np.testing.assert_allclose(numbers(got), numbers(want), rtol=tolerance, atol=tolerance)


def without(text, *starts):
    """The lines that begin with none of the patterns."""
    return re.sub(f"(?m)^({'|'.join(starts)}).*\n", "", text)


def only(text, *starts):
    """The lines that begin with one of the patterns, of which there must be some."""
    found = "".join(re.findall(f"(?m)^(?:{'|'.join(starts)}).*\n", text))
    assert found, text
    return found


def read(name):
    return Path(name).read_text()
