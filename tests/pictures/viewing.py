"""Contact sheets, and pictures on a pseudo-terminal that answers as real ones do."""
import base64
import fcntl
import io
import os
import pty
import re
import struct
import subprocess
import termios

import numpy as np
from PIL import Image

from files import assert_close, noise, ok, png, psnr, read, refused, samples_of, scene, tool, write

PLAIN, SIXEL, KITTY = b"\x1b[?62;22c", b"\x1b[6;10;5t\x1b[?62;4;22c", b"\x1b_Gi=31;OK\x1b\\\x1b[6;10;5t\x1b[?62;4c"


def place_of(picture, sheet):
    """The top and left of its only copy."""
    height, width = picture.shape[:2]
    (place,) = [(y, x) for y, x in np.argwhere((sheet == picture[0, 0]).all(2))
                if np.array_equal(sheet[y:y + height, x:x + width], picture)]
    return place


def caption_under(picture, sheet):
    top, left = place_of(picture, sheet)
    return sheet[top + len(picture):top + len(picture) + 20, left:left + picture.shape[1]]


def on_terminal(answer, *words, typed_ahead=b""):
    """Runs gpuc on a terminal that replies to its capability queries with `answer`. Gives what it then drew."""
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 22, 40, 0, 0))
    modes = termios.tcgetattr(device)
    os.write(terminal, typed_ahead)
    environment = {**os.environ, "TERM": "xterm", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
    command = ["sh", "-c", 'gpuc "$@"; echo "[$?]"', "-", *map(str, words)]
    process = subprocess.Popen(command, stdout=device, env=environment)
    shown = b""
    while not re.search(rb"\[\d\]\r\n$", shown):
        shown += os.read(terminal, 1 << 16)
        if b"\x1b[c\r\x1b[K" in shown:
            shown = shown.split(b"\x1b[K", 1)[1]
            os.write(terminal, answer)
    process.wait()
    assert shown.endswith(b"[0]\r\n") and termios.tcgetattr(device) == modes
    assert not typed_ahead or os.read(device, 99) == typed_ahead
    return shown[:-5].decode()


def pixels_of_blocks(text):
    rows: list[tuple] = []
    for line in text.splitlines():
        pen: dict[str, list[int]] = {}
        cells = []
        for layer, colour, mark in re.findall(r"\x1b\[([34])8;2;([\d;]+)m|([▀ ])", line):
            if mark:
                cells.append((pen["3" if mark == "▀" else "4"], pen["4"]))
            else:
                pen[layer] = list(map(int, colour.split(";")))
        rows += zip(*cells)
    return np.array(rows)


def test_a_sheet_holds_each_result_in_order_with_a_caption():
    write("in.png", png(scene()))
    presets = ["warm", "cool", "moody"]
    ok("--resize", 100, "--preset", ",".join(presets), "--sheet", 2, "in.png", "sheet.png")
    sheet = np.asarray(Image.open("sheet.png").convert("RGB"))
    cells = [samples_of("in.png", "--resize", 100, "--preset", name) for name in presets]
    (top, left), second, third = (place_of(cell, sheet) for cell in cells)
    assert second[0] == top and second[1] > left + 100 and third[0] > top + 75 and third[1] == left
    captions = [caption_under(cell, sheet) for cell in cells]
    assert all(caption.min() < 100 for caption in captions) and len({each.tobytes() for each in captions}) == 3


def test_a_sheet_of_a_folder_shrinks_large_pictures_and_goes_on_after_a_bad_one():
    os.mkdir("in")
    small = noise(30, 200)
    write("in/<b>é&\n.png", png(small))
    write("in/wide.png", png(scene(100, 1600)))
    write("in/cut.png", png(small)[:99])
    refused("cut.png", "--sheet", 5, "in", "-o", "sheet.png")
    sheet = np.asarray(Image.open("sheet.png").convert("RGB"))
    assert 800 < sheet.shape[1] < 900 and caption_under(small, sheet).min() < 100
    original = read("in/wide.png")
    refused("also an input", "--sheet", 2, "in", "-o", "in/wide.png", status=2)
    refused("one output", "--sheet", 2, "in", "-o", "out/", status=2)
    refused("the contact sheet", "--sheet", 1, "--max-pixels", 200_000, "--resize=440x440!", "in/wide.png", "big.png")
    assert read("in/wide.png") == original and not os.path.exists("big.png")


def test_a_terminal_gets_the_best_protocol_that_it_has():
    write("in.png", png(scene(300, 400)))
    wanted = samples_of("in.png", "--preset", "warm", "--resize", "200x200")
    words = "imgproc", "--preset", "warm", "in.png", "-"
    chunks = re.findall("\x1b_G([^;]*);([^\x1b]*)\x1b\\\\", on_terminal(KITTY, *words))
    assert "a=T,f=100" in chunks[0][0] and [keys[-3:] for keys, _ in chunks] == ["m=1"] * (len(chunks) - 1) + ["m=0"]
    kitty = Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks), validate=True)))
    assert psnr(np.asarray(kitty.convert("RGB")), wanted) > 35
    tool("sixel2png", "-i", write("shown.six", on_terminal(SIXEL, *words).encode()), "-o", "sixel.png")
    assert psnr(np.asarray(Image.open("sixel.png").convert("RGB")), wanted) > 26
    assert_close(pixels_of_blocks(on_terminal(PLAIN, "view", "in.png")), samples_of("in.png", "--resize", 40), 0)


def test_several_pictures_have_captions_that_cannot_drive_the_terminal():
    names = [write(name, png(noise(5, 7))) for name in ("a.png", "b\x1b[2J.png")]
    shown = on_terminal(KITTY, "view", "--graphics", "blocks", *names, typed_ahead=b"ls\n")
    assert "a.png\r\n" in shown and "\x1b[2J" not in shown and pixels_of_blocks(shown).shape == (12, 7, 3)
    assert "▀" in on_terminal(KITTY, "view", "a.png", typed_ahead=b"ls\n")
    assert subprocess.run(["gpuc", "view", "a.png"], capture_output=True).returncode == 2
    assert tool("gpuc", "view", "--graphics", "sixel", "a.png").startswith(b"\x1bP")
