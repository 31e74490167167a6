#!/usr/bin/env python3
"""Measures imgproc on datasets and on several outputs at once, as whole processes, beside OpenCV and nvJPEG."""

import argparse
import os
import shutil
import statistics
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

CORES = len(os.sched_getaffinity(0))
DISTINCT = 256
SHRINK = "--resize", "224x224^", "--no-linear", "--filter", "bilinear"
WIDTHS = "320", "640", "1280"


class Bench:
    """It works in the current folder."""

    def __init__(self, gpuc: Path, photos: list[Path], count: int) -> None:
        self.gpuc, self.photos, self.count = gpuc, photos, count
        self.pool = ThreadPoolExecutor(CORES)
        cv2.setNumThreads(1)
        self.pictures = list(self.pool.map(lambda path: cv2.imread(str(path)), photos))

    def crop(self, seed: int) -> np.ndarray:
        """About 500x375, as in ImageNet."""
        picture, random = self.pictures[seed % len(self.pictures)], np.random.default_rng(seed)
        height = int(picture.shape[0] * random.uniform(0.4, 0.9))
        width = min(picture.shape[1], height * 4 // 3)
        top, left = random.integers(picture.shape[0] - height + 1), random.integers(picture.shape[1] - width + 1)
        size = int(500 * random.uniform(0.7, 1.2)), int(375 * random.uniform(0.8, 1.3))
        return cv2.resize(picture[top:top + height, left:left + width], size, interpolation=cv2.INTER_AREA)

    def dataset(self, name: str, is_progressive: Callable[[int], bool]) -> list[Path]:
        def save(seed: int) -> Path:
            path = Path(f"{name}-{seed}.jpg")
            options = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_PROGRESSIVE, int(is_progressive(seed))]
            cv2.imwrite(str(path), self.crop(seed), options)
            return path

        return folder_of_links(name, list(self.pool.map(save, range(DISTINCT))), self.count)

    def imgproc(self, *words: str) -> Callable[[], object]:
        return lambda: subprocess.run([self.gpuc, "-q", "imgproc", *words], check=True)

    def opencv(self, files: list[Path]) -> Callable[[], object]:
        def shrink(path: Path) -> None:
            small = cv2.resize(cv2.imread(str(path)), (224, 224), interpolation=cv2.INTER_AREA)
            cv2.imwrite(f"out/{path.name}", small, [cv2.IMWRITE_JPEG_QUALITY, 90])

        return lambda: list(self.pool.map(shrink, files))


def folder_of_links(name: str, sources: list[Path], count: int) -> list[Path]:
    Path(name).mkdir()
    links = [Path(name, f"{i:06}.jpg") for i in range(count)]
    for i, link in enumerate(links):
        os.link(sources[i % len(sources)], link)
    return links


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, after a first run that warms the caches. Each starts with an empty output folder."""
    times = []
    for _ in range(repeats + 1):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def nvjpeg_rate(files: list[Path]) -> float | None:
    """Decoding alone, warm, from memory, at its better batch size."""
    try:
        import torch
        from torchvision.io import decode_jpeg
    except ImportError:
        return None
    data = [torch.from_numpy(np.fromfile(path, "u1")) for path in files[:1024]]

    def decode(size: int) -> None:
        for first in [*range(0, len(data), size)] * 4:
            decode_jpeg(data[first:first + size], device="cuda")
        torch.cuda.synchronize()

    return 4 * len(data) / min(seconds(lambda: decode(256)), seconds(lambda: decode(1024)))


def print_row(job: str, rate: float, peer: str, peer_rate: float | None) -> None:
    theirs = f"{peer_rate:,.0f} | {rate / peer_rate:.2f}" if peer_rate else "skipped |"
    print(f"| {job} | {rate:,.0f} | {peer} | {theirs} |", flush=True)


def small_pictures(bench: Bench) -> None:
    files = bench.dataset("small", lambda seed: False)
    bench.dataset("mixed", lambda seed: seed % 10 == 0)
    with tarfile.open("small.tar", "w", format=tarfile.GNU_FORMAT, dereference=True) as archive:
        for path in files:
            archive.add(path)

    def rate(*words: str) -> float:
        return bench.count / seconds(bench.imgproc(*SHRINK, *words))

    some = files[:bench.count // 3]
    opencv, name = len(some) / seconds(bench.opencv(some), 1), f"OpenCV on {CORES} threads"
    plain = rate("small", "-o", "out/")
    print_row("To 224x224 JPEGs", plain, name, opencv)
    print_row("The same, from tar to tar", rate("small.tar", "-o", "out/small.tar"), name, opencv)
    print_row("To one u8 `.npy`", rate("small", "-o", "out/all.npy"), "nvJPEG, decoding only", nvjpeg_rate(files))
    print_row("With one in ten progressive", rate("mixed", "-o", "out/"), "gpuc, with none", plain)


def several_widths(bench: Bench) -> None:
    count = bench.count // 30
    copies = [Path(shutil.copy(path, f"photo-{i}.jpg")) for i, path in enumerate(bench.photos)]
    folder_of_links("large", copies, count)

    def to_widths(widths: str) -> float:
        return seconds(bench.imgproc("--resize", widths, "large", "-o", "out/{stem}-{width}.jpg"))

    print_row("Large JPEGs to three widths", count / to_widths(",".join(WIDTHS)), "gpuc, run three times",
              count / sum(map(to_widths, WIDTHS)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path, help="large JPEGs, from which the small ones are cut")
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds gpuc")
    parser.add_argument("--count", type=int, default=30000, help="of small pictures")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder in memory, with 10 GB free")
    arguments = parser.parse_args()
    bench = Bench(arguments.bin.resolve() / "gpuc", [path.resolve() for path in arguments.photos], arguments.count)
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        os.chdir(scratch)
        os.environ["GPUC_SOCKET"] = f"{scratch}/socket"  # Not that of a server which is running already.
        print("| job | gpuc, files/s | peer | its files/s | times as fast |\n|---|---|---|---|---|")
        small_pictures(bench)
        several_widths(bench)


if __name__ == "__main__":
    main()
