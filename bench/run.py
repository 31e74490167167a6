#!/usr/bin/env python3
"""Measures gpuc beside its peers, and prints the table in docs/performance.md. A case whose peer is missing is skipped."""

import argparse
import os
import pathlib
import tempfile

import calc
import imgproc
import jpeg
import matmul
import pendulum
import serve
from harness import CORES, Setting, Skip

CASES = {case.__name__: case for case in (
    imgproc.grade, imgproc.startup, imgproc.png, imgproc.frames, imgproc.memory,
    jpeg.jpegs, jpeg.two_cores, jpeg.thumbnails,
    matmul.sizes, matmul.ladder, matmul.types, matmul.matvec, matmul.process,
    calc.bandwidth, calc.stats, calc.requests, calc.dispatch,
    pendulum.steps, pendulum.animation,
    serve.small, serve.served, serve.auto, serve.soak)}


def parse_arguments():
    corpus = os.environ.get("GPUC_CORPUS")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default all: {', '.join(CASES)}")
    parser.add_argument("--bin", type=pathlib.Path, required=True, help="the folder that holds gpuc, open_close and dispatch")
    parser.add_argument("--photo", type=pathlib.Path, help="a 12-megapixel JPEG",
                        default=corpus and f"{corpus}/jpeg-camera/dog_exif_extended_xmp_icc.jpg")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder in memory, with 10 GB free")
    parser.add_argument("--chart", type=pathlib.Path, help="an SVG file for the sizes case to draw")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    return arguments


def format_row(row):
    peer = f"{row.peer_name} | {row.peer:.4g} {row.unit} | {row.peer / row.ours:.2f}" if row.peer else "| |"
    return f"| {row.case} | {row.ours:.4g} {row.unit} | {peer} | {row.note} |"


def main():
    arguments = parse_arguments()
    setting = Setting(str(arguments.bin.resolve() / "gpuc"), arguments.bin.resolve(), pathlib.Path(), arguments.photo,
                      arguments.chart)
    device = next(device for device in setting.json("devices")["devices"] if device["default"])
    print(f"{device['name']}, {device['driver']}, {CORES} cores\n")
    print("| case | gpuc | peer | its figure | peer / gpuc | note |\n|---|---|---|---|---|---|")
    for name in arguments.cases or CASES:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
            setting.scratch = pathlib.Path(scratch)
            os.environ["GPUC_SOCKET"] = f"{scratch}/socket"  # Not that of a server which is running already.
            try:
                for row in CASES[name](setting):
                    print(format_row(row), flush=True)
            except Skip as reason:
                print(f"| {name} | skipped | | | | {reason} |", flush=True)


if __name__ == "__main__":
    main()
