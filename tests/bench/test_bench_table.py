"""The race of table readers runs at a small size, and holds hedgerow to Polars' values."""

from bench import table


def test_only_a_reader_that_gives_the_values_of_polars_passes(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "ROWS_AT_A_TIME", 500)
    path = tmp_path / "a.csv"
    table.write("mixed", 1, path)
    assert table.race("mixed", path, 1, table.read_here)
    path.write_text("x,y\n01,a\n02,b\n")  # Codes to hedgerow, and numbers to Polars.
    assert not table.race("codes", path, 1, table.read_here)
