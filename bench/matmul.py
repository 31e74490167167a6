"""matmul beside cuBLAS, which is reached through PyTorch, and beside NumPy and PyTorch scripts."""

import sys

from chart import rate_chart
from peers import cuda, device_ms
from harness import Row, module, race, run


def cublas_ms(n, dtype="float32"):
    torch = cuda()
    a, b, c = (torch.randn(n, n, device="cuda", dtype=getattr(torch, dtype)) for _ in range(3))
    return device_ms(lambda: torch.matmul(a, b, out=c))


def results(setting, n, *options):
    return setting.json("matmul", "--n", n, "--bench", *options)["results"]


def rate(result):
    return f"{result['gflops'] / 1000:.1f} TFLOP/s"


def random_files(setting, n):
    numpy = module("numpy")
    paths = [setting.scratch / f"{name}.npy" for name in "abc"]
    for seed, path in enumerate(paths[:2]):
        numpy.save(path, numpy.random.default_rng(seed).standard_normal((n, n), "float32"))
    return paths


def errors(setting, n):
    """Ours and cuBLAS's, over all of C."""
    torch, paths = cuda(), random_files(setting, n)
    run(setting.gpuc, "matmul", "--device=vulkan", *paths[:2], "-o", paths[2])
    a, b, ours = (torch.from_numpy(module("numpy").load(path)).cuda() for path in paths)
    exact = a.double() @ b.double()
    return [float((c - exact).norm() / exact.norm()) for c in (ours, a @ b)]


def sizes(setting):
    series = {"gpuc": {}, "cuBLAS": {}}
    for n in 512, 1024, 2048, 4096, 4097, 5000, 8192:
        peer, ours = cublas_ms(n), results(setting, n)[0]
        series["gpuc"][n], series["cuBLAS"][n] = (2 * n**3 / ms / 1e9 for ms in (ours["median_ms"], peer))
        note = f"{ours['kernel']}, {rate(ours)}"
        if n in (4096, 8192):
            note += "; errors {:.1e} and {:.1e}".format(*errors(setting, n))
        yield Row(f"f32, n = {n}", ours["median_ms"], peer, "ms", "cuBLAS", note)
    if setting.chart:
        setting.chart.write_text(rate_chart(f"TFLOP/s in f32 against n, on {cuda().cuda.get_device_name()}", series))


def ladder(setting, n=4096):
    peer = cublas_ms(n)
    for result in sorted(results(setting, n, "--kernel", "all"), key=lambda result: result["gflops"]):
        if result["dtype"] == "f32":
            yield Row(f"f32, n = {n}, {result['kernel']}", result["median_ms"], peer, "ms", "cuBLAS", rate(result))


def types(setting, n=4096):
    for name, dtype in ("f16", "float16"), ("bf16", "bfloat16"), ("f64", "float64"):
        peer, ours = cublas_ms(n, dtype), results(setting, n, "--dtype", name)[0]
        yield Row(f"{name}, n = {n}", ours["median_ms"], peer, "ms", "cuBLAS", f"{ours['kernel']}, {rate(ours)}")


def matvec(setting, n=16384):
    source, target = (cuda().randn(n, n, device="cuda") for _ in range(2))
    # A copy moves twice the bytes that the product reads.
    peer = device_ms(lambda: target.copy_(source)) / 2
    ours = results(setting, 1, "--m", n, "--k", n)[0]
    yield Row(f"matrix times vector, n = {n}", ours["median_ms"], peer, "ms", "reading A at copy bandwidth",
              f"{ours['kernel']}, {4 * n * n / ours['median_ms'] / 1e6:.0f} GB/s")


def process(setting, n=8192):
    cuda()
    paths = random_files(setting, n)
    start = "import sys, numpy as np; a, b = map(np.load, sys.argv[1:3]); "
    scripts = {"NumPy": start + "np.save(sys.argv[3], a @ b)",
               "PyTorch": start + "import torch; a, b = (torch.from_numpy(x).cuda() for x in (a, b)); "
                                  "np.save(sys.argv[3], (a @ b).cpu().numpy())"}
    ours, *peers = race(3, lambda: run(setting.gpuc, "matmul", *paths[:2], "-o", paths[2]),
                        *(lambda script=script: run(sys.executable, "-c", script, *paths) for script in scripts.values()))
    for name, peer in zip(scripts, peers):
        yield Row(f"whole process, two {n}x{n} files to one", ours, peer, "s", f"{name} script")
