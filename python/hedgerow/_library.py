"""The part of hedgerow.h that the package uses, restated for ctypes."""

import ctypes
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_uint32, c_void_p
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._built import built_file


class Status(IntEnum):
    OK = 0
    ERR_ARGUMENT = 1
    ERR_OPTION = 2
    ERR_DATA = 3
    ERR_SHAPE = 4
    ERR_IO = 5
    ERR_MODEL = 6
    ERR_MEMORY = 7
    ERR_DEVICE = 8
    ERR_NUMERIC = 9
    ERR_UNSUPPORTED = 10
    INTERRUPTED = 11
    ERR_RANKS = 12


class WarningKind(IntEnum):
    CONVERGENCE = 0
    DATA = 1
    DEVICE = 2


class OptionType(IntEnum):
    BOOL = 0
    INT = 1
    REAL = 2
    WORD = 3
    TEXT = 4
    BYTES = 5
    ARRAY = 6
    MAP = 7
    CALLBACK = 8
    MODEL = 9
    AMOUNT = 10
    DATA = 11


OPTION_UNSAVED = 1
OPTION_PREDICTION = 2

# Indexed by hr_dtype.
DTYPES = tuple(np.dtype(name) for name in ("float32", "float64", "int32", "int64", "uint8"))
DTYPE_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
STRING = 5


class Progress(ctypes.Structure):
    _fields_ = (("stage", c_char_p), ("fraction", c_double))


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("description", c_char_p),
        ("memory_bytes", c_int64),
        ("n_cores", c_int64),
    )


class OptionInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("alias", c_char_p),
        ("words", c_char_p),
        ("default_text", c_char_p),
        ("help", c_char_p),
        ("type", c_int),
        ("flags", c_uint32),
    )


class Array(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("values", c_void_p),
        ("n_values", c_int64),
        ("shape", c_int64 * 4),
        ("n_dims", c_int32),
        ("dtype", c_int),
    )


class Column(ctypes.Structure):
    _fields_ = (("values", c_void_p), ("stride", c_int64), ("dtype", c_int))


_status = _enum = c_int
_ptr, _text, _size, _out = c_void_p, c_char_p, c_int64, POINTER(c_void_p)
_matrix = (_ptr, _enum, _size, _size, _size, _size)

# The result, then the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hr_version": (_text,),
    "hr_context_new": (_status, _out),
    "hr_context_free": (None, _ptr),
    "hr_context_message": (_text, _ptr),
    "hr_context_set": (_status, _ptr, _text, _text),
    "hr_context_on_progress": (None, _ptr, _ptr, ctypes.py_object),
    "hr_context_on_warning": (None, _ptr, _ptr, ctypes.py_object),
    "hr_context_join": (_status, _ptr, POINTER(c_int32)),
    "hr_context_leave": (None, _ptr),
    "hr_context_agree": (_status, _ptr, _text),
    "hr_context_device": (_text, _ptr),
    "hr_context_describe": (_status, _ptr, _size, POINTER(POINTER(DeviceInfo))),
    "hr_option_describe": (POINTER(OptionInfo), _text, _size),
    "hr_options_new": (_status, _ptr, _text, _out),
    "hr_options_free": (None, _ptr),
    "hr_options_set": (_status, _ptr, _ptr, _text, _text),
    "hr_options_set_map": (_status, _ptr, _ptr, _text, _ptr, _ptr, _size),
    "hr_options_set_model": (_status, _ptr, _ptr, _text, _ptr),
    "hr_options_set_callback": (_status, _ptr, _ptr, _text, _ptr, _ptr),
    "hr_options_set_data": (_status, _ptr, _ptr, _text, _ptr),
    "hr_options_get": (_text, _ptr, _text),
    "hr_arrays_find": (POINTER(Array), _ptr, _text),
    "hr_arrays_free": (None, _ptr),
    "hr_data_from_dense": (_status, _ptr, *_matrix, _out),
    "hr_data_from_columns": (_status, _ptr, POINTER(Column), _size, _size, _out),
    "hr_data_from_csr": (_status, _ptr, _ptr, _enum, _ptr, _ptr, _enum, _size, _size, _out),
    "hr_data_from_cuda": (_status, _ptr, *_matrix, c_int32, _ptr, _out),
    "hr_data_free": (None, _ptr),
    "hr_data_set_target": (_status, _ptr, _ptr, _ptr, _enum, _size, _size),
    "hr_data_set_weights": (_status, _ptr, _ptr, _ptr, _size),
    "hr_data_set_groups": (_status, _ptr, _ptr, _ptr, _size),
    "hr_data_set_part": (_status, _ptr, _ptr),
    "hr_data_set_names": (_status, _ptr, _ptr, _ptr, _size),
    "hr_data_set_table": (_status, _ptr, _ptr, _ptr, _size),
    "hr_data_set_date": (_status, _ptr, _ptr, _size),
    "hr_data_set_categories": (_status, _ptr, _ptr, _size, _ptr, _size),
    "hr_train": (_status, _ptr, _ptr, _ptr, _out),
    "hr_model_free": (None, _ptr),
    "hr_model_learner": (_text, _ptr),
    "hr_model_n_cols": (_size, _ptr),
    "hr_model_n_outputs": (_size, _ptr),
    "hr_model_fingerprint": (ctypes.c_uint64, _ptr),
    "hr_model_arrays": (_ptr, _ptr),
    "hr_model_derive": (_status, _ptr, _ptr, _text, _out),
    "hr_model_options": (_ptr, _ptr),
    "hr_model_set_option": (_status, _ptr, _ptr, _text, _text),
    "hr_model_predict": (_status, _ptr, _ptr, _ptr, _ptr),
    "hr_model_decide": (_status, _ptr, _ptr, _ptr, _ptr),
    "hr_model_n_decisions": (_size, _ptr),
    "hr_model_predict_proba": (_status, _ptr, _ptr, _ptr, _ptr),
    "hr_model_n_probabilities": (_size, _ptr),
    "hr_model_predict_interval": (_status, _ptr, _ptr, _ptr, c_double, _ptr),
    "hr_model_apply": (_status, _ptr, _ptr, _ptr, _ptr),
    "hr_model_n_trees": (_size, _ptr),
    "hr_model_evaluate": (_status, _ptr, _ptr, _ptr, _out),
    "hr_model_save": (_status, _ptr, _ptr, _text),
    "hr_model_save_buffer": (_status, _ptr, _ptr, _ptr, POINTER(_size)),
    "hr_model_load": (_status, _ptr, _text, _out),
    "hr_model_load_buffer": (_status, _ptr, _ptr, _size, _out),
    "hr_model_export": (_status, _ptr, _ptr, _text, _text),
    "hr_model_explain": (_status, _ptr, _ptr, _ptr, _ptr, _out),
    "hr_model_shap": (_status, _ptr, _ptr, _ptr, _ptr),
    "hr_model_n_shap_outputs": (_size, _ptr),
    "hr_search_new": (_status, _ptr, _ptr, _out),
    "hr_search_free": (None, _ptr),
    "hr_search_vary": (_status, _ptr, _ptr, _text, _ptr, _size),
    "hr_search_add_candidate": (_status, _ptr, _ptr, _ptr),
    "hr_search_add_split": (_status, _ptr, _ptr, _ptr, _size, _ptr, _size),
    "hr_compare": (_status, _ptr, _ptr, _text, _ptr, _out, _out),
    "hr_tune": (_status, _ptr, _ptr, _ptr, _ptr, _out, _out),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(built_file("libhedgerow.so.0")))
    for name, (result, *arguments) in PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


# A CDLL releases the interpreter lock for the length of each call.
lib = _load()
__version__: str = lib.hr_version().decode()


def packed(values: Any, dtype: DTypeLike) -> NDArray[Any]:
    """`values` as a C array of `dtype`; a copy only if it is not one already."""
    return np.require(values, dtype, ("C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"))


def c_text(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a zero character, at which the library would cut it off")
    return text.encode()


def c_texts(texts: list[str]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(texts))(*map(c_text, texts))
