"""Tables that Python's csv module writes are read as it reads them."""

import csv
import ctypes
import io
import random

import pytest

from hedgerow._built import built_file

PIECES = ["a", "é", "猫", "1", " ", ",", ";", "\t", "|", '"', '""', "\n", "\r\n", "\r", "\\", "'"]


@pytest.fixture(scope="module")
def read_cells():
    """Gives the rows of a file as the option `keep` holds them, a chunk at a time."""
    library = ctypes.CDLL(str(built_file("libhedgerow.so")))
    library.hr_context_message.restype = library.hr_data_kept_text.restype = ctypes.c_char_p
    ctx, out, index = ctypes.c_void_p(), ctypes.byref, ctypes.c_int64
    assert library.hr_context_new(out(ctx)) == 0

    def check(status):
        assert status == 0, library.hr_context_message(ctx)

    def read(path, names, **settings):
        options, reader, chunk = (ctypes.c_void_p() for _ in range(3))
        check(library.hr_options_new(ctx, b"reader", out(options)))
        for name, value in (settings | dict.fromkeys(["keep", "ignore"], ",".join(names))).items():
            check(library.hr_options_set(ctx, options, name.encode(), str(value).encode()))
        check(library.hr_reader_open(ctx, bytes(path), options, out(reader)))
        rows = []
        while check(library.hr_reader_next(ctx, reader, out(chunk))) or chunk:
            for row in map(index, range(library.hr_data_n_rows(chunk))):
                cells = (library.hr_data_kept_text(chunk, row, index(c)) for c in range(len(names)))
                rows.append([cell.decode() for cell in cells])
            library.hr_data_free(chunk)
        library.hr_reader_free(reader)
        library.hr_options_free(options)
        return rows

    yield read
    library.hr_context_free(ctx)


def random_table(draw, delimiter, quoting, n_rows):
    """Blanks around a field count only inside quotes, so an unquoted one has none."""
    names = [f"c{i}" for i in range(draw.randint(2, 6))]
    text = io.StringIO()
    ending = draw.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    for row in range(-1, n_rows):
        cells = ["".join(draw.choices(PIECES, k=draw.randrange(6))) for _ in names]
        if quoting != csv.QUOTE_ALL:
            cells = [cell.strip(" \t") for cell in cells]
        cells[draw.randrange(len(names))] += "x"  # A blank row would be left out.
        writer.writerow(names if row < 0 else cells)
        # The writer quotes only the line ends in its own terminator, so that stays CRLF.
        text.seek(text.tell() - 2)
        text.truncate()
        text.write(ending)
    return names, text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_fields_equal_those_of_the_csv_module(tmp_path, read_cells, delimiter, quoting):
    draw, path = random.Random(f"{delimiter}{quoting}"), tmp_path / "a.csv"
    for n_rows in [*range(1, 40), 8000]:
        names, text = random_table(draw, delimiter, quoting, n_rows)
        path.write_bytes(text.encode())
        want = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter))[1:]
        assert read_cells(path, names) == want
        assert read_cells(path, names, chunk_size=draw.randint(1, 30 * n_rows)) == want
        cut = draw.randrange(len(text))
        parts = read_cells(path, names, byte_end=cut), read_cells(path, names, byte_start=cut)
        assert parts[0] + parts[1] == want
