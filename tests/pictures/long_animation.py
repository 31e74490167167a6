"""The memory that an animation takes."""
import multiprocessing
import os
import subprocess

import numpy as np
from PIL import Image


def save_dots(count):
    dots = np.zeros((count, 600, 600), np.uint8)
    dots[range(count), range(count), range(count)] = 255
    first, *rest = map(Image.fromarray, dots)
    first.save("in.gif", save_all=True, append_images=rest, duration=20)


def peak_kibibytes(count):
    # A child's peak starts from its parent's, so this process must stay small.
    maker = multiprocessing.get_context("fork").Process(target=save_dots, args=(count,))
    maker.start()
    maker.join()
    process = subprocess.Popen(["gpuc", "imgproc", "--threads=2", "in.gif", "-o", "out.png"])
    usage = os.wait4(process.pid, 0)[2]
    assert Image.open("out.png").n_frames == count
    return usage.ru_maxrss


def test_memory_does_not_grow_with_the_frames():
    assert peak_kibibytes(150) < peak_kibibytes(30) + 30_000
