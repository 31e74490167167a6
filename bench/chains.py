"""Whole algorithms as chains of run, which stay on the device."""

from collections.abc import Iterator
from pathlib import Path

from harness import Row, Setting, module, race
from peers import cuda, device_ms

KERNELS = Path(__file__).resolve().parent.parent / "samples" / "kernels"

JACOBI_IN_CUDA = """
extern "C" __global__ void step(const float* a, float* b, int size, float tolerance, int turn, int* last_moved) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * size + x;
  bool is_edge = x == 0 || y == 0 || x == size - 1 || y == size - 1;
  b[i] = is_edge ? a[i] : (a[i - 1] + a[i + 1] + a[i - size] + a[i + size]) * 0.25f;
  if (__syncthreads_or(fabsf(b[i] - a[i]) > tolerance) && threadIdx.x + threadIdx.y == 0) *last_moved = turn;
}
"""


def jacobi(setting: Setting, size: int = 512, steps: int = 10_000, tolerance: float = 1e-7) -> Iterator[Row]:
    """Each side tests for convergence after every step. The times leave out start-up and transfers."""
    numpy, cupy = module("numpy"), module("cupy")
    plate = numpy.zeros((size, size), numpy.float32)
    plate[0] = 1
    start, end = setting.scratch / "plate.npy", setting.scratch / "end.npy"
    numpy.save(start, plate)
    report = setting.json("-q", "run", KERNELS / "jacobi.comp", "--inout", f"a={start},{end}", "--temp=b",
                          "--swap=a,b", "--until=done", f"--repeat={steps}", f"--set=width={size}",
                          f"--set=tolerance={tolerance}", "--bench")
    assert report["repeats"] == steps, "it converged early"
    results = {}

    def with_arrays() -> None:
        a, b = cupy.asarray(plate), cupy.asarray(plate)
        for _ in range(steps):
            b[1:-1, 1:-1] = (a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1]) * numpy.float32(0.25)
            a, b = b, a
            if cupy.abs(a - b).max() <= tolerance:
                break
        results["arrays"] = a

    step = cupy.RawKernel(JACOBI_IN_CUDA, "step")

    def with_kernel() -> None:
        a, b, last_moved = cupy.asarray(plate), cupy.asarray(plate), cupy.zeros((), numpy.int32)
        constants = numpy.int32(size), numpy.float32(tolerance)
        for turn in range(1, steps + 1):
            step((size // 32, size // 8), (32, 8), (a, b, *constants, numpy.int32(turn), last_moved))
            a, b = b, a
            if last_moved.item() != turn:
                break
        results["kernel"] = a

    times = race(3, with_arrays, with_kernel)
    for result in results.values():
        numpy.testing.assert_allclose(numpy.load(end), result.get(), atol=1e-6)
    note = f"{report['total_ms'] * 1000 / steps:.1f} us a step; the kernel alone, {report['median_ms'] * 1000:.1f}"
    for peer, seconds in zip(("a CuPy loop", "a CuPy loop over a CUDA kernel"), times):
        yield Row(f"{steps} Jacobi steps on {size}x{size}", report["total_ms"], seconds * 1000, "ms", peer, note)


def chained_sum(setting: Setting, count: int = 2**28) -> Iterator[Row]:
    """A copy moves twice the bytes that a sum does, so its bandwidth is set beside the sum's as half its time."""
    numpy, torch = module("numpy"), cuda()
    values = numpy.random.default_rng(1).random(count, numpy.float32)
    source, total = setting.scratch / "x.npy", setting.scratch / "y.npy"
    numpy.save(source, values)
    report = setting.json("run", KERNELS / "partial.comp", "--grid=262144", "--in", f"x={source}",
                          "--temp=sums=f32:1024", "--then", KERNELS / "total.comp", "--grid=256",
                          "--out", f"y={total}", "--bench")
    numpy.testing.assert_allclose(numpy.load(total), values.sum(dtype=numpy.float64), rtol=1e-5)

    x = torch.from_numpy(values).cuda()
    copy = torch.empty_like(x)
    case, ours = f"the sum of {count} floats, as two kernels", report["median_ms"]
    peers = {"a CUDA copy, for as many bytes": device_ms(lambda: copy.copy_(x)) / 2, "torch.sum": device_ms(x.sum)}
    for peer, ms in peers.items():
        note = f"{report['gb_per_second']:.0f} and {values.nbytes / ms / 1e6:.0f} GB/s"
        yield Row(case, ours, ms, "ms", peer, note)


CASES = jacobi, chained_sum
