"""Builds an ONNX graph from expressions: `(x - 1) * y` adds two nodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

try:
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError("to_onnx needs the package onnx: pip install 'hedgerow[onnx]'") from error

ML = "ai.onnx.ml"
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid(ML, 3)]
_MOST_BYTES = 2**31 - 1

Shape = Sequence[int | str | None]


def check_size(n_bytes: int) -> None:
    if n_bytes > _MOST_BYTES:
        raise NotImplementedError(
            f"an ONNX model holds at most 2 GiB, and this one needs {n_bytes / 2**30:.1f} or more"
        )


def tensor(values: Any, name: str | None = None) -> Any:
    return numpy_helper.from_array(np.asarray(values), name)


def _element_type(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _operator(kind: str, reflected: bool = False) -> Callable[["Value", Any], "Value"]:
    def apply(self: "Value", other: Any) -> "Value":
        other = other if isinstance(other, Value) else np.asarray(other, np.float64)
        return self.graph.node(kind, *((other, self) if reflected else (self, other)))

    return apply


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Any operand of its operators that is not one becomes doubles."""

    graph: "Graph"
    name: str

    __array_ufunc__ = None  # So that an array on the left defers to the methods below.
    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__, __rsub__ = _operator("Sub"), _operator("Sub", reflected=True)
    __truediv__, __rtruediv__ = _operator("Div"), _operator("Div", reflected=True)
    __pow__, __matmul__ = _operator("Pow"), _operator("MatMul")
    __gt__, __ge__, equals = _operator("Greater"), _operator("GreaterOrEqual"), _operator("Equal")
    at_least, at_most = _operator("Max"), _operator("Min")

    def __floordiv__(self, divisor: float) -> "Value":
        return (self / divisor).then("Floor")

    def __mod__(self, divisor: float) -> "Value":
        return self - self // divisor * divisor

    def then(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.node(kind, self, *others, **attributes)

    def cast(self, dtype: DTypeLike = np.float64) -> "Value":
        return self.then("Cast", to=_element_type(dtype))

    def rounded_to_float(self) -> "Value":
        return self.cast(np.float32).cast()

    def take(self, positions: Any, axis: int = 1) -> "Value":
        return self.then("Gather", np.asarray(positions, np.int64), axis=axis)

    def sum(self, axis: int = 1, keepdims: bool = True) -> "Value":
        return self.then("ReduceSum", [axis], keepdims=keepdims)

    def widened(self, axis: int = 1) -> "Value":
        return self.then("Unsqueeze", [axis])


def side_by_side(parts: Sequence[Value]) -> Value:
    return parts[0].then("Concat", *parts[1:], axis=1) if len(parts) > 1 else parts[0]


class Graph:
    def __init__(self, reserved: Sequence[str] = (), names: Iterator[str] | None = None) -> None:
        """No inner value takes a name that is `reserved`. A subgraph has its parent's `names`."""
        taken = set(reserved)
        self._names = names or (name for i in count() if (name := f"v{i}") not in taken)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str | None, dtype: DTypeLike, shape: Shape) -> Value:
        name = name or next(self._names)
        self._inputs.append(helper.make_tensor_value_info(name, _element_type(dtype), shape))
        return Value(self, name)

    def output(self, name: str | None, value: Value, dtype: DTypeLike, shape: Shape) -> None:
        name = name or next(self._names)
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, _element_type(dtype), shape))

    def borrow(self, value: Value) -> Value:
        """A value of the enclosing graph, for use in this one."""
        return Value(self, value.name)

    def constant(self, values: Any) -> Value:
        self._constants.append(tensor(values, next(self._names)))
        return Value(self, self._constants[-1].name)

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        names = [(x if isinstance(x, Value) else self.constant(x)).name for x in inputs]
        self._nodes.append(helper.make_node(kind, names, [next(self._names)], **attributes))
        return Value(self, self._nodes[-1].output[0])

    def repeat(
        self, most_turns: int, start: Value, turn: Callable[[Value, Value], tuple[Value, Value]]
    ) -> Value:
        """A loop over a matrix of doubles.

        From its number and the matrix, `turn` gives the next matrix and whether to go on.
        """
        body = Graph(names=self._names)
        number = body.input(None, np.int64, [])
        body.input(None, bool, [])
        state, goes_on = turn(number, body.input(None, np.float64, [None, None]))
        body.output(None, goes_on, bool, [])
        body.output(None, state, np.float64, [None, None])
        return self.node("Loop", most_turns, True, start, body=body._finish("turn"))

    def _finish(self, name: str) -> Any:
        check_size(sum(part.ByteSize() for part in self._nodes + self._constants))
        return helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants)

    def model(self, name: str, version: str) -> Any:
        return helper.make_model_gen_version(
            self._finish(name),
            opset_imports=_OPSETS,
            producer_name="hedgerow",
            producer_version=version,
        )
