"""Batches of JPEGs, as whole processes with files in memory, beside vips and nvJPEG. A slow peer does fewer, and is scaled."""

import os
import shlex
import shutil
import statistics

from harness import CORES, Row, folder_of_links, module, peak_mib, race, require, run, seconds, shell
from peers import cuda

COUNT = 2048
GRADE = "--brightness", "0.6"
VIPS_OUT = "'../out/%.jpg[Q=90,subsample-mode=on]'"
VIPS_GRADE = f"vips gamma %.jpg {VIPS_OUT} --exponent 1.149"


class Batch:
    def __init__(self, setting, cores=CORES):
        self.gpuc, self.cores, self.out = setting.gpuc, cores, setting.scratch / "out"
        self.folder = folder_of_links(setting, "in", setting.photo, COUNT)
        self.pinned = "taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))

    def command(self, *options):
        return *self.pinned, self.gpuc, "imgproc", "--quality", "90", "--subsampling", "420", *options, self.folder, "-o", self.out

    def afresh(self, work):
        shutil.rmtree(self.out)
        self.out.mkdir()
        return seconds(work)

    def ours(self, *options, repeats=3):
        run(*self.command(*options, "--device=vulkan", "--shard", "1/512"))
        return statistics.median(self.afresh(lambda: run(*self.command(*options))) for _ in range(repeats))

    def peer(self, command, count):
        """A process for each file, one to a core and single-threaded, which is its fastest way through a batch."""
        script = (f"cd {shlex.quote(str(self.folder))} && seq 0 {count - 1} | "
                  f"VIPS_CONCURRENCY=1 {shlex.join(self.pinned)} xargs -P {self.cores} -I % {command}")
        return self.afresh(lambda: shell(script)) * COUNT / count


def row(case, ours, peer, peer_name):
    return Row(case, ours, peer, "s", peer_name, f"{COUNT / ours:.0f} and {COUNT / peer:.1f} files/s")


def nvjpeg_seconds(photo):
    """Decoding and encoding alone, warm, at its best batch size: no start-up, grading or files."""
    torch, io = cuda(), module("torchvision.io")
    data = io.read_file(str(photo))

    def work(size):
        for _ in range(256 // size):
            for file in io.encode_jpeg(io.decode_jpeg([data] * size, device="cuda"), quality=90):
                file.cpu()
        torch.cuda.synchronize()

    return min(race(1, lambda: work(32), lambda: work(256))) * COUNT / 256


def jpegs(setting):
    require("vips")
    batch, case = Batch(setting), f"{COUNT} JPEGs graded"
    ours, vips = batch.ours(*GRADE), batch.peer(VIPS_GRADE, 512)
    yield row(case, ours, vips, f"{CORES} x vips gamma")
    yield Row(f"{case}, peak memory", peak_mib(*batch.command(*GRADE)), None, "MiB")
    yield row(f"{case}, --codec cpu", 4 * batch.ours(*GRADE, "--codec=cpu", "--shard=1/4", repeats=1), vips, f"{CORES} x vips gamma")
    yield row(case, ours, nvjpeg_seconds(setting.photo), "nvJPEG")


def two_cores(setting):
    require("vips")
    batch = Batch(setting, cores=2)
    yield row(f"{COUNT} JPEGs graded on 2 cores", batch.ours(*GRADE, repeats=1), batch.peer(VIPS_GRADE, 48), "2 x vips gamma")


def thumbnails(setting):
    require("vipsthumbnail")
    batch = Batch(setting)
    ours = batch.ours("--resize", "1024x1024")
    for mode, count in ("", 512), (" --linear", 64):
        yield row(f"{COUNT} thumbnails in linear light", ours, batch.peer(f'vipsthumbnail %.jpg{mode} -s 1024 -o "$PWD"/{VIPS_OUT}', count),
                  f"{CORES} x vipsthumbnail{mode}")
