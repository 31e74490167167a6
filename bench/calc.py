"""run, calc and the library, beside a CUDA copy and NumPy."""

import json
import pathlib
import statistics
import subprocess
import sys

from harness import Row, module, race, run, seconds
from peers import cuda, device_ms

SAXPY = pathlib.Path(__file__).parent.parent / "samples/kernels/saxpy.comp"
TEN_OPERATIONS = "where(a > b, sqrt(abs(a - b)), (a * b + 1) / 2) * 0.5 + a"


def random_files(setting, names, shape):
    numpy = module("numpy")
    for seed, name in enumerate(names):
        numpy.save(setting.scratch / name, numpy.random.default_rng(seed).random(shape, "float32"))
    return [f"{name}={setting.scratch / name}.npy" for name in names]


def bandwidth(setting, cells=1 << 26):
    source, target = (cuda().rand(cells, device="cuda") for _ in range(2))
    copy = 8 * cells / device_ms(lambda: target.copy_(source)) / 1e6
    x, y, z = random_files(setting, "xyz", cells)
    for case, report in (("saxpy through run", setting.json("run", SAXPY, "--in", x, "--inout", f"{y},/dev/null", "--format=npy", "--set", "alpha=2", "--bench")),
                         ("x * y + z through calc", setting.json("calc", "x * y + z", x, y, z, "--bench"))):
        yield Row(case, report["median_ms"], report["median_ms"] * report["gb_per_second"] / copy, "ms", "the same bytes at copy bandwidth",
                  f"{report['gb_per_second']:.0f} and {copy:.0f} GB/s")


def stats(setting, side=16384):
    inputs = random_files(setting, "ab", (side, side))
    script = (f"from numpy import *; a, b = (load(f'{setting.scratch}/{{n}}.npy') for n in 'ab'); r = {TEN_OPERATIONS}; "
              "print(r.size, r.min(), r.max(), r.sum(), r.mean(), r.std())")
    ours, peer = race(3, lambda: run(setting.gpuc, "calc", TEN_OPERATIONS, *inputs, "--stats"), lambda: run(sys.executable, "-c", script))
    yield Row(f"ten operations and statistics over two {side}x{side} files", ours, peer, "s", "NumPy script")


def requests(setting, side=8192):
    raster = setting.scratch / "a.tif"
    run(setting.gpuc, "calc", "a", *random_files(setting, "a", (side, side)), "-o", raster)
    with subprocess.Popen([setting.gpuc, "calc", "--request", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        def ask(i):
            request = {"expression": f"sqrt(a) * {1 + i / 1000}", "inputs": {"a": str(raster)}, "colormap": "viridis", "range": [0, 1],
                       "window": [i * 256 % side, i * 256 // side * 256, 256, 256], "output": str(setting.scratch / "tile.png")}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["status"] == "ok"

        times = sorted([seconds(lambda: ask(i)) * 1000 for i in range(1001)][1:])
    yield Row("a request for a 256x256 PNG", statistics.median(times), None, "ms", note=f"99% are under {times[990]:.2f} ms")


def dispatch(setting):
    yield Row("a small dispatch and wait through the library", float(run(setting.helpers / "dispatch")), None, "ms")
