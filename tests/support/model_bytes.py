"""Takes a model file apart and puts one together, by docs/model-file.md alone."""

import json
import struct
import zlib

import numpy as np

DTYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8", "U8": "u1"}


def split_text(content):
    """The header's text, and the bytes of the arrays."""
    end = 8 + struct.unpack_from("<Q", content)[0]
    return content[8:end], content[end:]


def split(content):
    text, body = split_text(content)
    return json.loads(text), body


def join_text(text, body):
    """A file whose length of the header and checksum are right, whatever else is."""
    content = struct.pack("<Q", len(text)) + text + body[:-4]
    return content + struct.pack("<I", zlib.crc32(content))


def join(header, body):
    text = json.dumps(header, separators=(",", ":")).encode()
    return join_text(text + b" " * (-len(text) % 8), body)


def arrays(content):
    header, body = split(content)
    del header["__metadata__"]
    return {
        name: np.frombuffer(body[slice(*at["data_offsets"])], DTYPES[at["dtype"]]).reshape(
            at["shape"]
        )
        for name, at in header.items()
    }
