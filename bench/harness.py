"""What the benchmarks share: running things, timing them, and the row that each gives."""

import dataclasses
import importlib
import json
import os
import pathlib
import shutil
import statistics
import subprocess
import time


class Skip(Exception):
    """A peer or an input is missing."""


@dataclasses.dataclass
class Row:
    case: str
    ours: float
    peer: float | None
    unit: str
    peer_name: str = ""
    note: str = ""


@dataclasses.dataclass
class Setting:
    gpuc: str
    helpers: pathlib.Path
    scratch: pathlib.Path
    photo_path: pathlib.Path | None
    chart: pathlib.Path | None

    @property
    def photo(self):
        if not self.photo_path:
            raise Skip("no photograph: give --photo or set GPUC_CORPUS")
        return self.photo_path

    def json(self, *arguments):
        return json.loads(run(self.gpuc, "--json", *arguments))


CORES = len(os.sched_getaffinity(0))


def require(program):
    if not shutil.which(program):
        raise Skip(f"{program} is not installed")


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Skip(str(error)) from error


def run(*command):
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def shell(script):
    run("bash", "-o", "pipefail", "-c", script)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(repeats, *works):
    """Each one's median seconds. They take turns, so that drift hits all alike; a first round warms the caches."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def peak_mib(*command):
    # Through a shell of its own, since a child's peak starts from its parent's size.
    output = run("bash", "-c", '"$@" & while grep -sE "VmHWM|VmRSS" /proc/$!/status; do sleep 0.02; done; wait $!', "-", *command)
    return max(map(int, output.split()[1::3])) / 1024


def folder_of_links(setting, name, source, count):
    folder = setting.scratch / name
    folder.mkdir()
    first = shutil.copy(source, folder / f"0{source.suffix}")
    for i in range(1, count):
        os.link(first, folder / f"{i}{source.suffix}")
    (setting.scratch / "out").mkdir(exist_ok=True)
    return folder
