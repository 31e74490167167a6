"""The peers that run on the GPU, and their timing."""

import statistics
import time

from harness import Skip, module


def cuda():
    torch = module("torch")
    if not torch.cuda.is_available():
        raise Skip("PyTorch sees no CUDA device")
    torch.backends.cuda.matmul.allow_tf32 = False
    return torch


def device_ms(work):
    """Timed as gpuc times itself: a second of warm-up, then the median of 41 runs on the device's clock.

    The device is kept busy while each run is queued, so that the time holds nothing of Python's."""
    torch = cuda()

    def once():
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(200_000)
        start.record()
        work()
        end.record()
        end.synchronize()
        return start.elapsed_time(end)

    deadline = time.perf_counter() + 1
    while time.perf_counter() < deadline:
        once()
    return statistics.median(once() for _ in range(41))
