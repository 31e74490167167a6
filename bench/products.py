"""matmul in i8, f16, bf16 and f64 beside cuBLAS, and its whole process beside the least that one could take."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import matmul
from harness import CORES, Row, Setting, module, race, run
from peers import cuda, device_ms


def saved(setting: Setting, *operands: Any) -> list[Path]:
    """The paths of A and B, and one for C."""
    paths = [setting.scratch / f"{name}.npy" for name in "abc"]
    for path, operand in zip(paths, operands):
        module("numpy").save(path, operand.cpu().numpy())
    return paths


def normal_doubles(n: int) -> list[Any]:
    torch = cuda()
    torch.manual_seed(0)
    return [torch.randn(n, n, device="cuda", dtype=torch.float64) for _ in range(2)]


def bench_files(setting: Setting, paths: list[Path]) -> Any:
    return setting.json("matmul", *paths[:2], "--bench")["results"][0]


def types(setting: Setting, n: int = 4096) -> Iterator[Row]:
    torch = cuda()
    a, b = (torch.randint(-128, 128, (n, n), device="cuda", dtype=torch.int8) for _ in range(2))
    # cuBLAS is given B by columns, as its fast kernels want. gpuc's time includes transposing it.
    by_columns = b.t().contiguous().t()
    peer, ours = device_ms(lambda: torch._int_mm(a, by_columns)), bench_files(setting, saved(setting, a, b))
    yield Row(f"i8, n = {n}", ours["median_ms"], peer, "ms", "cuBLAS", f"{ours['gflops'] / 1000:.0f} TOP/s")
    for name, dtype in ("f16", "float16"), ("bf16", "bfloat16"):
        rates = []
        for side in n, n + 1:
            peer, ours = matmul.cublas_ms(side, dtype), matmul.results(setting, side, "--dtype", name)[0]
            rates.append(ours["gflops"])
            yield Row(f"{name}, n = {side}", ours["median_ms"], peer, "ms", "cuBLAS",
                      f"{matmul.rate(ours)}, {rates[-1] / rates[0]:.2f} of the rate at {n}")


def sampled_errors(a: Any, b: Any, results: list[Any], side: int = 64) -> list[float]:
    """norm(C - exact) / norm(exact) for each result, over a grid of entries that are summed in long double."""
    numpy, step = module("numpy"), len(a) // side
    exact = a[::step].astype(numpy.longdouble) @ b[:, ::step].astype(numpy.longdouble)
    return [float(numpy.linalg.norm(c[::step, ::step] - exact) / numpy.linalg.norm(exact)) for c in results]


def doubles(setting: Setting) -> Iterator[Row]:
    for n in 4096, 8192:
        a, b = normal_doubles(n)
        paths, theirs = saved(setting, a, b), a @ b
        peer, ours = device_ms(lambda: cuda().matmul(a, b, out=theirs)), bench_files(setting, paths)
        run(setting.gpuc, "matmul", "--device=vulkan", *paths[:2], "-o", paths[2])
        results = [module("numpy").load(paths[2]), theirs.cpu().numpy()]
        errors = sampled_errors(a.cpu().numpy(), b.cpu().numpy(), results)
        yield Row(f"f64, n = {n}", ours["median_ms"], peer, "ms", "cuBLAS",
                  "{}, {}; errors {:.1e} and {:.1e}".format(ours["kernel"], matmul.rate(ours), *errors))


def copy_on_all_cores(inputs: list[Path], folder: Path) -> None:
    """Reads the inputs, and writes as much as one holds. Each core has an output file, so none waits for a lock."""
    piece = 1 << 21

    def copy_share(core: int) -> None:
        buffer = bytearray(piece)
        with (inputs[0].open("rb") as a, inputs[1].open("rb") as b, (folder / f"{core}.part").open("wb") as c):
            for offset in range(core * piece, inputs[0].stat().st_size, CORES * piece):
                os.preadv(a.fileno(), [buffer], offset)
                os.write(c.fileno(), memoryview(buffer)[:os.preadv(b.fileno(), [buffer], offset)])

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(copy_share, range(CORES)))


def doubles_process(setting: Setting, n: int = 8192, repeats: int = 5) -> Iterator[Row]:
    paths = saved(setting, *normal_doubles(n))
    # New names each time, so that no time goes on deleting.
    folders = [setting.scratch / str(i) for i in range(repeats + 1)]
    for folder in folders:
        folder.mkdir()
    for_ours, for_copies = iter(folders), iter(folders)
    ours, opening, copying = race(repeats,
                                  lambda: run(setting.gpuc, "matmul", *paths[:2], "-o", next(for_ours) / "c.npy"),
                                  lambda: run(setting.helpers / "open_close"),
                                  lambda: copy_on_all_cores(paths[:2], next(for_copies)))
    yield Row(f"whole process, two {n}x{n} f64 files to one", ours, opening + copying, "s",
              "opening the device, plus copying the bytes", f"{opening:.3f} s and {copying:.3f} s")


CASES = types, doubles, doubles_process
