"""Small jobs as whole processes, with and without a server, and how well --device auto chooses."""

import concurrent.futures
import contextlib
import os
import pathlib
import random
import subprocess
import sys
import time

from harness import Row, module, race, require, run, seconds

GRADE = "imgproc", "--brightness", "0.6"


@contextlib.contextmanager
def server(setting):
    run(setting.gpuc, "serve", "--detach")
    try:
        yield pathlib.Path("/proc", str(setting.json("serve", "--status")["pid"]))
    finally:
        run(setting.gpuc, "serve", "--stop")


def picture(setting, size, kind):
    path = setting.scratch / f"{size}.{kind}"
    run(setting.gpuc, "imgproc", "--resize", f"{size}^", "--metadata=none", setting.photo, path)
    return path


def matrix(setting, n):
    numpy, path = module("numpy"), setting.scratch / f"{n}.npy"
    numpy.save(path, numpy.random.default_rng(n).standard_normal((n, n), "float32"))
    return path


def beside_vips(setting, case, source):
    out = setting.scratch / f"out{source.suffix}"
    quality = "[Q=90,subsample-mode=on]" if source.suffix == ".jpg" else ""
    ours, peer = race(21, lambda: run(setting.gpuc, *GRADE, "--quality=90", "--subsampling=420", source, out),
                      lambda: run("vips", "gamma", source, f"{out}{quality}", "--exponent", "1.149"))
    return Row(case, ours * 1000, peer * 1000, "ms", "vips gamma")


def beside_numpy(setting, case):
    a, out = matrix(setting, 64), setting.scratch / "out.npy"
    ours, peer = race(21, lambda: run(setting.gpuc, "matmul", a, a, "-o", out),
                      lambda: run(sys.executable, "-c", f"from numpy import *; save('{out}', load('{a}') @ load('{a}'))"))
    return Row(case, ours * 1000, peer * 1000, "ms", "NumPy script")


def small(setting):
    require("vips")
    for kind in "png", "jpg":
        yield beside_vips(setting, f"768x512 {kind} graded, not served", picture(setting, "768x512", kind))
    yield beside_numpy(setting, "64x64 matmul, not served")


def served(setting):
    require("vips")
    with server(setting):
        yield beside_vips(setting, "12-megapixel JPEG graded, served", setting.photo)
        yield beside_numpy(setting, "64x64 matmul, served")


def jobs_of_every_size(setting):
    out = setting.scratch / "out"
    for n in 64, 256, 1024, 2048, 4096, 8192:
        yield f"matmul {n}", ("matmul", a := matrix(setting, n), a, "-o", f"{out}.npy")
    for kind in "jpg", "png":
        for size in "96x64", "768x512", "2000x1500", "4000x3000", "8000x6000":
            source = picture(setting, size, kind)
            yield f"grade {size} {kind}", (*GRADE, source, f"{out}.{kind}")
            if kind == "jpg":
                yield f"blur {size} {kind}", ("imgproc", "--blur", 8, source, f"{out}.{kind}")
    for count in 4, 32, 128:
        source = setting.scratch / "2000x1500.jpg"
        folder = setting.scratch / str(count)
        folder.mkdir()
        for i in range(count):
            os.link(source, folder / f"{i}.jpg")
        yield f"grade {count} of 2000x1500 jpg", (*GRADE, folder, "-o", f"{out}/")
    for count in 1, 100, 1000, 10_000, 100_000:
        yield f"{count} pendulums", ("pendulum", "--count", count, "--time", 2, "-o", f"{out}.npy")


def auto(setting):
    jobs = list(jobs_of_every_size(setting))
    for state, context in ("not served", contextlib.nullcontext()), ("served", server(setting)):
        with context:
            for name, job in jobs:
                works = [lambda d=d: run(setting.gpuc, "-q", f"--device={d}", *job) for d in ("auto", "cpu", "vulkan")]
                ours, cpu, gpu = race(1 if (probe := seconds(works[1])) > 2 else 3 if probe > 0.03 else 9, *works)
                yield Row(f"auto, {state}: {name}", ours * 1000, min(cpu, gpu) * 1000, "ms", "the better device",
                          f"CPU {cpu * 1000:.1f} ms, GPU {gpu * 1000:.1f} ms")


def soak(setting, count=50_000, clients=16):
    """Every result is compared with that of the same command run without the server."""
    a, jpeg, png = matrix(setting, 200), picture(setting, "768x512", "jpg"), picture(setting, "300x200", "png")
    kernel = pathlib.Path(__file__).parent.parent / "samples/kernels/gelu.comp"
    jobs = [("matmul", a, a, "--format=npy"), ("calc", "sqrt(abs(a)) + 1", f"a={a}", "-o", "-", "--format=npy"),
            (*GRADE, jpeg, "-"), ("imgproc", "--blur=2", png, "-"), ("run", kernel, "--in", f"x={a}", "--out", "y=-", "--format=npy"),
            ("pendulum", "--count=5000", "--time=1", "-o", "-", "--format=npy"), ("matmul", a, jpeg)]
    endless = "pendulum", "--count=100000", "--time=1000000", "-o", "-", "--format=npy"

    def start(job, *options):
        return subprocess.Popen([setting.gpuc, "--device=vulkan", *options, *map(str, job)], stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def outcome(client):
        return client.communicate(), client.returncode

    expected = [outcome(start(job, "--no-server")) for job in jobs]
    assert [code for _, code in expected] == [0] * (len(jobs) - 1) + [1]

    def is_wrong(seed):
        chance = random.Random(seed)
        index = chance.randrange(len(jobs))
        if chance.random() > 0.05:
            return outcome(start(jobs[index])) != expected[index]
        with start(chance.choice([jobs[index], endless])) as client:
            time.sleep(chance.random() * 0.03)
            client.send_signal(chance.choice([2, 9]))
            client.communicate()
        return False

    with server(setting) as process, concurrent.futures.ThreadPoolExecutor(clients) as pool:
        wrong, memory, descriptors, started = 0, [], [], time.perf_counter()
        for part in range(5):
            wrong += sum(pool.map(is_wrong, range(part * count // 5, (part + 1) * count // 5)))
            time.sleep(1)
            memory.append(int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20)
            descriptors.append(len(list((process / "fd").iterdir())))
        status = setting.json("serve", "--status")
        yield Row(f"{count:,} mixed requests from {clients} clients, 5% killed", time.perf_counter() - started - 5, None, "s",
                  note=f"{wrong} wrong; {status['jobs']}; after each fifth, MiB {memory} and descriptors {descriptors}")
