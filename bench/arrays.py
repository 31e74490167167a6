"""calc's reductions, neighbourhoods and products, beside a CUDA copy, PyTorch and NumPy."""

import csv
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import CORES, Row, Setting, module, race, run, seconds
from peers import cuda, device_ms


def save_random(path: Path, shape: tuple[int, int], seed: int, missing: float = 0) -> Path:
    numpy = module("numpy")
    random = numpy.random.default_rng(seed)
    values = random.standard_normal(shape, "float32")
    if missing:
        values[random.random(shape, "float32") < missing] = numpy.nan
    numpy.save(path, values)
    return path


def reductions(setting: Setting, side: int = 16384) -> Iterator[Row]:
    torch = cuda()
    source, target = (torch.randn(side, side, device="cuda") for _ in range(2))
    copy = 8 * side * side / device_ms(lambda: target.copy_(source)) / 1e6
    array = f"a={save_random(setting.scratch / 'a.npy', (side, side), 1)}"
    for expression in "sum(a, axis=0)", "sum(a, axis=1)", "focal_mean(a, 1)":
        report = setting.json("calc", expression, array, "--bench")
        ms, rate = report["median_ms"], report["gb_per_second"]
        yield Row(f"{expression} of {side}x{side} f32", ms, ms * rate / copy, "ms", "the same bytes at copy bandwidth",
                  f"{rate:.0f} and {copy:.0f} GB/s; {report['timed_cells']} results")
    report = setting.json("calc", "softmax(a)", array, "--bench")
    yield Row(f"softmax of the rows of {side}x{side} f32", report["median_ms"],
              device_ms(lambda: torch.softmax(source, 1)), "ms", "PyTorch", f"{report['timed_cells']} results")


def composite(setting: Setting, dates: int = 32, side: int = 4096) -> Iterator[Row]:
    """A fifth of the cells are NaN, as clouds would be. NumPy reads .npy files, which is its best case."""
    numpy, folder = module("numpy"), setting.scratch
    ours, theirs = folder / "ours.npy", folder / "theirs.npy"

    def make(date: int) -> None:
        save_random(folder / f"date{date:02}.npy", (side, side), date, 0.2)

    list(ThreadPoolExecutor(CORES).map(make, range(dates)))
    script = (f"import glob, numpy; d = numpy.stack([numpy.load(f) for f in sorted(glob.glob('{folder}/date*.npy'))]); "
              f"numpy.save('{theirs}', numpy.nanmedian(d, axis=0))")
    peer = seconds(lambda: run(sys.executable, "-c", script))
    for date in folder.glob("date*.npy"):
        run(setting.gpuc, "calc", "a", f"a={date}", "-o", date.with_suffix(".tif"))
    for kind in "npy", "tif":
        command = setting.gpuc, "calc", "nanmedian(d, axis=0)", f"d={folder}/date*.{kind}", "-o", ours
        own = race(3, lambda: run(*command))[0]
        error = numpy.nanmax(abs(numpy.load(ours) - numpy.load(theirs)))
        yield Row(f"nanmedian of {dates} {kind} rasters of {side}x{side}", own, peer, "s", "NumPy script",
                  f"they differ by {error:.1g}")


def search(setting: Setting, queries: int = 1000, count: int = 1_000_000, length: int = 256) -> Iterator[Row]:
    numpy, folder = module("numpy"), setting.scratch
    q = save_random(folder / "q.npy", (queries, length), 1)
    e = save_random(folder / "e.npy", (count, length), 2)
    top, indices = folder / "top.csv", folder / "indices.npy"
    load = f"import numpy; q, e = numpy.load('{q}'), numpy.load('{e}'); "
    scripts = {
        "NumPy script": load + "s = q @ e.T; i = numpy.argpartition(s, -10, axis=1)[:, -10:]; "
                               "i = numpy.take_along_axis(i, numpy.argsort(-numpy.take_along_axis(s, i, 1)), 1); ",
        "PyTorch script": load + "import torch; s = torch.from_numpy(q).cuda() @ torch.from_numpy(e).cuda().T; "
                                 "i = s.topk(10).indices.cpu().numpy(); ",
    }
    own = race(5, lambda: run(setting.gpuc, "calc", "q @ e.T", f"q={q}", f"e={e}", "--top", 10, "-o", top))[0]
    found = numpy.array([int(row["index"]) for row in csv.DictReader(top.read_text().splitlines())])
    for name, script in scripts.items():
        if "torch" in script:
            cuda()
        peer = race(1, lambda: run(sys.executable, "-c", f"{script}numpy.save('{indices}', i)"))[0]
        yield Row(f"the top 10 for {queries} queries among {count} embeddings of {length}", own, peer, "s", name,
                  f"{(found == numpy.load(indices).ravel()).mean():.2%} of the indices agree")


CASES = reductions, composite, search
