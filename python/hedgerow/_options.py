"""Translates between an estimator's parameters and the library's option tables."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from ctypes import Array, c_double, c_void_p
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ._context import Context, Settings
from ._library import OptionType, c_text, c_texts, lib
from ._loss import loss_callback
from ._model import Model


class Option(NamedTuple):
    """A row of an option table."""

    name: str
    alias: str | None
    words: tuple[str, ...]
    default: str
    type: OptionType
    flags: int

    def parse(self, text: str) -> Any:
        """The parameter that stands for the library's text."""
        if text in self.words:
            return None if text == "none" else text
        if self.type is OptionType.BOOL:
            return text == "true"
        if self.type is OptionType.AMOUNT:
            return int(text) if text.isdigit() else float(text)
        if self.type is OptionType.ARRAY:
            return [float(number) for number in text.split(",")]
        return {OptionType.INT: int, OptionType.REAL: float}.get(self.type, str)(text)


@cache
def option_table(group: str) -> tuple[Option, ...]:
    rows: list[Option] = []
    while found := lib.hr_option_describe(group.encode(), len(rows)):
        info = found.contents
        rows.append(
            Option(
                name=info.name.decode(),
                alias=info.alias.decode() if info.alias else None,
                words=tuple(info.words.decode().split("|")) if info.words else (),
                default=info.default_text.decode(),
                type=OptionType(info.type),
                flags=info.flags,
            )
        )
    return tuple(rows)


def parameters_of(group: str, parameters: Mapping[str, Any]) -> Iterator[tuple[str, Option]]:
    """Those of `parameters` that are options of `group`, by name or by alias."""
    for option in option_table(group):
        for name in (option.name, option.alias):
            if name is not None and name in parameters:
                yield name, option


def spell(value: object) -> bytes:
    """A parameter as option text. Whether it is valid is for the library to say."""
    if value is None or isinstance(value, bool | np.bool_):
        return str(value).lower().encode()
    if isinstance(value, np.floating):
        value = float(value)  # A float32 prints fewer digits than its value as a double needs.
    return c_text(str(value))


def run_settings(parameters: Mapping[str, Any]) -> Settings:
    """The context's settings, with ThunderSVM's `gpu_id` and `max_mem_size` folded in."""
    device, max_memory, n_jobs = (parameters[name] for name in ("device", "max_memory", "n_jobs"))
    if (gpu := parameters.get("gpu_id")) is not None:
        if device not in ("auto", "cuda", f"cuda:{gpu}"):
            raise ValueError(f"gpu_id={gpu!r} contradicts device={device!r}; give one of them")
        device = f"cuda:{gpu}"
    if (megabytes := parameters.get("max_mem_size", -1)) != -1:
        if max_memory != "auto":
            raise ValueError("max_mem_size and max_memory are the same limit; give one of them")
        max_memory = f"{megabytes}M"
    return (
        (b"device", spell(device)),
        (b"n_jobs", spell(-1 if n_jobs is None else n_jobs)),
        (b"max_memory", spell(max_memory)),
        (b"time_limit", spell(parameters["time_limit"])),
    )


def _numbers_of(name: str, mapping: Mapping[Any, Any]) -> Array[c_double]:
    try:
        return (c_double * len(mapping))(*mapping.values())
    except TypeError:
        raise ValueError(f"{name} needs a number for each label, and is {mapping!r}") from None


@contextmanager
def learner_options(
    context: Context, learner: str, parameters: Mapping[str, Any], key: Callable[[Any], str]
) -> Iterator[c_void_p]:
    """An hr_options that holds `parameters`. `key` spells the labels that key a mapping."""
    options = c_void_p()
    with ExitStack() as held:
        held.callback(lib.hr_options_free, options)
        context.call(lib.hr_options_new, learner.encode(), options)
        for name, option in parameters_of(learner, parameters):
            value = parameters[name]
            if option.type is OptionType.MAP and isinstance(value, Mapping):
                labels = c_texts([key(label) for label in value])
                arguments = (options, name.encode(), labels, _numbers_of(name, value), len(value))
                context.call(lib.hr_options_set_map, *arguments)
            elif option.type is OptionType.ARRAY and np.ndim(value) == 1:
                context.call(
                    lib.hr_options_set, options, name.encode(), b",".join(map(spell, value))
                )
            elif option.type is OptionType.MODEL and isinstance(value, Model):
                context.call(lib.hr_options_set_model, options, name.encode(), value.handle)
            elif option.type is OptionType.DATA:
                context.call(lib.hr_options_set_data, options, name.encode(), value)
            elif option.type is OptionType.CALLBACK:
                callback = held.enter_context(loss_callback(value, context.raised))
                context.call(lib.hr_options_set_callback, options, name.encode(), callback, None)
            elif name == "random_state" and isinstance(value, np.random.RandomState):
                context.call(lib.hr_options_set, options, b"seed", spell(value.randint(2**31)))
            elif name != "random_state" or value is not None:
                context.call(lib.hr_options_set, options, name.encode(), spell(value))
        yield options
