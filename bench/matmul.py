"""matmul beside cuBLAS, which is reached through PyTorch."""

import statistics
import time

from harness import Row, Skip, run


def cublas_ms(torch, a, b):
    """Timed as gpuc times itself: a second of warm-up, then the median of 41 products on the device's clock."""
    out = torch.empty_like(a)

    def once():
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        torch.matmul(a, b, out=out)
        end.record()
        end.synchronize()
        return start.elapsed_time(end)

    deadline = time.perf_counter() + 1
    while time.perf_counter() < deadline:
        once()
    return statistics.median(once() for _ in range(41))


def matmul(setting, n=4096):
    try:
        import numpy
        import torch
    except ImportError as error:
        raise Skip(str(error)) from error
    if not torch.cuda.is_available():
        raise Skip("PyTorch sees no CUDA device")
    torch.backends.cuda.matmul.allow_tf32 = False

    a, b = (torch.randn(n, n, device="cuda") for _ in range(2))
    paths = [setting.scratch / f"{name}.npy" for name in "abc"]
    numpy.save(paths[0], a.cpu().numpy())
    numpy.save(paths[1], b.cpu().numpy())
    peer_ms = cublas_ms(torch, a, b)
    report = setting.json("matmul", *paths[:2], "--bench", "--kernel", "all")
    for result in report["results"]:
        yield Row(f"matmul {n}, {result['kernel']}", result["median_ms"], peer_ms, "ms", "cuBLAS f32",
                  f"{result['gflops'] / 1000:.1f} TFLOP/s; {result['total_ms']:.0f} ms with transfers")

    run(setting.gpuc, "matmul", *paths[:2], "-o", paths[2])
    exact = a.double() @ b.double()
    ours, peer = (float((c - exact).norm() / exact.norm()) for c in (torch.from_numpy(numpy.load(paths[2])).cuda(), a @ b))
    yield Row(f"matmul {n}, error of all of C", ours, peer, "", "cuBLAS f32")
