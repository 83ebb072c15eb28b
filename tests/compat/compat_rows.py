"""The synthetic rows of a release's models. Beside NAME.EXT, NAME.new.EXT has those to predict."""

import csv
from datetime import datetime, timedelta

import numpy as np

N_ROWS, N_NEW = 48, 8
ANIMALS = np.array(["yak", "cat", "émeu"])


def write_table(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def write_text(path, x, labels, base=1):
    """As LIBSVM text, which leaves zeros out."""
    entries = ([f"{j + base}:{value}" for j, value in enumerate(row) if value] for row in x)
    path.write_text(
        "".join(f"{y} {' '.join(row)}\n" for y, row in zip(labels, entries, strict=True))
    )


def write_arrays(folder, random):
    x = random.random((N_ROWS + N_NEW, 3)).round(2)
    old = x[:N_ROWS]
    amount = (np.exp(old @ [1.0, -0.5, 0.3]) + 0.3 * random.random(N_ROWS)).round(2)
    third = np.digitize(amount, np.quantile(amount, [1 / 3, 2 / 3]))
    forms = {"f32": x.astype(np.float32), "f64": x, "kernel": (x @ old.T).astype(np.float32)}
    for name, array in forms.items():
        np.save(folder / f"{name}.npy", array[:N_ROWS])
        np.save(folder / f"{name}.new.npy", array[N_ROWS:])
    labels = {"amount": amount, "animal": ANIMALS[third], "two": np.where(old[:, 1] > 0.5, 1, -1)}
    for name, column in labels.items():
        np.savetxt(folder / f"{name}.txt", column, "%s", encoding="utf-8")
    np.save(folder / "amounts.npy", np.c_[amount, old[:, 2] * 10])
    np.save(folder / "classes.npy", np.c_[third, labels["two"]])


def write_sparse(folder, random):
    n = N_ROWS + N_NEW
    x = (random.random((n, 6)) * (random.random((n, 6)) < 0.5)).round(2)
    level = np.digitize(x[:, 0] + x[:, 1] - x[:, 2], [0.1, 0.6])
    variants = {
        "sparse": (np.array([7, -3, 40])[level], 1),
        "from-zero": (np.minimum(level, 1), 0),
        "queries": ([f"{relevance} qid:{i // 6}" for i, relevance in enumerate(level)], 1),
    }
    for name, (labels, base) in variants.items():
        write_text(folder / f"{name}.svm", x[:N_ROWS], labels[:N_ROWS], base)
        write_text(folder / f"{name}.new.svm", x[N_ROWS:], labels[N_ROWS:], base)


def write_houses(folder, random):
    """Categories, dates and gaps. The new rows have other columns, and a town of their own."""
    rows = []
    for i in range(N_ROWS + N_NEW):
        town, area = random.integers(4), random.integers(40, 200)
        days, hours = 40 * int(random.integers(3)) + int(random.integers(3)), 6 * (i % 2)
        sold = datetime(2020, 1, 30) + timedelta(days=days, hours=hours)
        price = area * (1 + town % 2) + days + round(random.random() * 20, 1)
        cells = [["Oslo", "Tromsø", "Bergen", "Bodø"][town], sold.isoformat(" ", "minutes"), area]
        cells = ["" if i % 7 == j else cell for j, cell in enumerate(cells)]
        rows.append(
            [*cells, 1 + i % 3, f"agent {i % 16}", price, "dear" if price > 220 else "cheap"]
        )
    header = ["town", "sold", "area", "weight", "agent", "price", "band"]
    write_table(folder / "houses.csv", [header, *rows[:N_ROWS]])
    rows[-1][0] = "Narvik"
    write_table(folder / "houses.new.csv", [row[2::-1] for row in [header, *rows[N_ROWS:]]])


def write_export(folder, random):
    """A file that only flags make readable. The model must remember them for the new rows."""
    rows = []
    for i in range(N_ROWS + N_NEW):
        day, amount = random.integers(1, 13), random.integers(1000, 9000)
        cost = f"{amount / 1000 + day:.1f}".replace(".", ",")
        rows.append([f"{day:02}/03/2021", "void" if i % 5 == 0 else f"{amount / 1000:.3f}", cost])
    write_table(folder / "export.csv", rows[:N_ROWS], ";")
    write_table(folder / "export.new.csv", rows[N_ROWS:], ";")


def write_shops(folder, random):
    """So many levels that the rare ones are pooled."""
    shops = [*("abc" * 10), *(f"s{i}" for i in range(101))]
    rows = [[shop, "abcs".index(shop[0]) + round(random.random(), 1)] for shop in shops]
    write_table(folder / "shops.csv", [["shop", "sales"], *rows])
    write_table(folder / "shops.new.csv", [["shop"], ["a"], ["c"], ["s5"], ["unseen"], ["?"]])


def write_fan(folder, random):
    """Errors that grow with the target, in enough rows for intervals in two bands."""
    x = random.integers(1, 10, size=(1100, 1))
    y = x[:, 0] * 10 + (random.normal(size=len(x)) * x[:, 0]).round().astype(int)
    write_text(folder / "fan.svm", x, y)
    write_text(folder / "fan.new.svm", [[1], [4], [6], [9]], [0] * 4)


def write_all(folder):
    random = np.random.default_rng(0)
    for write in (write_arrays, write_sparse, write_houses, write_export, write_shops, write_fan):
        write(folder, random)
