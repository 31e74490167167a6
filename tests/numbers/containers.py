""".npz, safetensors, and tables as pandas saves them."""
import csv
import io
import json
import os
import struct
import subprocess

import numpy as np
from session import Session, same

random = np.random.default_rng(21)


def gpuc(*words, status=0, input=None):
    outcome = subprocess.run(["gpuc", "-q", *words], capture_output=True, input=input)
    assert outcome.returncode == status, (words, outcome.stderr)
    return outcome.stdout if status == 0 else outcome.stderr.decode()


def save_safetensors(name, arrays):
    """Each is (the format's name for its type, the array)."""
    header: dict = {"__metadata__": {"format": "pt"}}
    data = b""
    for key, (kind, array) in arrays.items():
        header[key] = dict(dtype=kind, shape=array.shape, data_offsets=[len(data), len(data) + array.nbytes])
        data += array.tobytes()
    text = json.dumps(header).encode()
    open(name, "wb").write(struct.pack("<Q", len(text)) + text + data)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_containers_are_read_by_every_command():
    w, b = random.normal(size=(4, 3)).astype("f4"), random.integers(0, 9, 3)
    np.savez("m.npz", trap=np.array([Trap()]), w=w, b=b)
    np.savez_compressed("one.npz", np.asfortranarray(w))
    coarse = (w.view("u4") >> 16).astype("u2")
    save_safetensors("m.safetensors", {"layer:0.w": ("F32", w), "h": ("BF16", coarse), "tiny": ("F8_E4M3", coarse)})
    with Session() as calc:
        inputs = dict(w="m.npz:w", b=dict(file="m.npz", array="b"), o="one.npz", s="m.safetensors:layer:0.w")
        calc.check("w * b + o - s", inputs, w * b)
        calc.check("h", dict(h="m.safetensors:h"), (coarse.astype("u4") << 16).view("f4"), 0)
        for path, cause in [("m.npz", "trap, w, b; choose one"), ("m.npz:x", "no array 'x'"), ("m.npz:trap", "object"),
                            ("m.safetensors:tiny", "F8_E4M3")]:
            assert cause in calc.error("a", dict(a=path))
        for name in "m.npz", "m.safetensors":
            whole = open(name, "rb").read()
            open("cut" + name, "wb").write(whole[:whole.index(w.tobytes()) + 9])
            assert name in calc.error("a", dict(a=f"cut{name}:{'w' if name == 'm.npz' else 'h'}"))
        open("flipped.npz", "wb").write(open("m.npz", "rb").read().replace(w.tobytes(), w[::-1].tobytes()))
        assert "CRC" in calc.error("a", dict(a="flipped.npz:w"))
    same("matmul", np.load(io.BytesIO(gpuc("matmul", "m.safetensors:layer:0.w", "m.npz:b", "--format", "npy"))), w @ b,
         1e-6)
    listed = json.loads(gpuc("info", "--json", "m.npz"))["arrays"]
    assert listed[1:] == [dict(name="w", shape=[4, 3], dtype="f32"), dict(name="b", shape=[3], dtype="i64")]
    assert json.loads(gpuc("info", "--json", "--stats", "m.npz:b").splitlines()[0])["mean"] == [b.mean()]
    assert not os.path.exists("unpickled")


def test_containers_are_written_and_lose_nothing():
    a = random.normal(size=(5, 2))
    np.savez("m.npz", w=a, b=a)
    with Session() as calc:
        calc.report("a", dict(a=a), output="out.npz")
        same("npz", np.load("out.npz")["arr_0"], a, 0)
        calc.report("a[:0]", dict(a=a), output="none.npz:é x")
        assert np.load("none.npz")["é x"].shape == (0, 2)
        calc.report("a.T", dict(a=a), output="out.safetensors:w")
        data = open("out.safetensors", "rb").read()
        size = struct.unpack("<Q", data[:8])[0]
        assert json.loads(data[8:8 + size]) == dict(w=dict(dtype="F64", shape=[2, 5], data_offsets=[0, 80]))
        assert data[8 + size:] == a.T.tobytes()
        for name in "../up", "/root":
            assert "cannot start with /" in calc.ask("a", dict(a=a), output="bad.npz:" + name)["error"]
        assert "1 of its 2 arrays" in calc.ask("w", dict(w="m.npz:w"), output="m.npz")["error"]
        assert "its array 'b'" in calc.ask("a", dict(a=a), output="m.npz:w")["error"]
    assert sorted(np.load("m.npz")) == ["b", "w"]


def test_columns_by_name():
    rows: list = [["", "name", "price, in €", "note", "sold", "year"], [0, 'a "b", c', 1.5, "two\nlines", True, 2020],
                  [1, "#2", "", "", False, 2021], [2, "é", -0.25, "x;y", True, ""]]
    wanted = [[2020, 1], [2021, 0], [np.nan, 1]]
    with Session() as calc:
        for name, encoding, separator, mark in [("a.csv", "utf-8", ",", "."), ("b.csv", "utf-16", "\t", "."),
                                                ("c.csv", "utf-8-sig", ",", "."), ("d.csv", "cp1252", ";", ",")]:
            with open(name, "w", newline="", encoding=encoding) as file:
                quoting = csv.QUOTE_ALL if name == "c.csv" else csv.QUOTE_MINIMAL
                writer = csv.writer(file, delimiter=separator, quoting=quoting)
                writer.writerows([str(cell).replace(".", mark) for cell in row] for row in rows)
            calc.check("t", dict(t=name + ":year,sold"), wanted, missing="nan")
            calc.check("t", dict(t=name + ":price, in €"), [1.5, 0, -0.25], missing=0)
        assert "a.csv:5: column 'year' is empty; add --missing nan" in calc.error("t", dict(t="a.csv:year"))
        assert "no column 'cost'; the headings are , name," in calc.error("t", dict(t="a.csv:cost"))
        assert "'name' holds text" in calc.error("t", dict(t="a.csv:name"))
        open("totals.csv", "w").write("Sales\n\nShop,Units\nA,2\nB,3\nTotal,5\n")
        calc.check("t", dict(t="totals.csv:units"), [2, 3])
        open("numbered.csv", "w").write(",0,1\n0,5,6\n1,7,8\n")
        calc.check("t", dict(t="numbered.csv:1"), [6, 8])
        open("gaps.csv", "w").write("a,b\n1,\nNA,2\n,\n")
        calc.check("t", dict(t="gaps.csv"), [[1, np.nan], [np.nan, 2], [np.nan, np.nan]], missing="nan")
        assert "--force" in calc.ask("t", dict(t="a.csv:sold"), output="a.csv")["error"]


def test_a_pattern_stacks_any_kind_of_file():
    layers = random.integers(0, 200, (3, 4, 5))
    np.save("a1.npy", layers[0].astype("u1"))
    np.savetxt("a2.txt", layers[1])
    np.savez("a3.npz", layers[2])
    with Session() as calc:
        calc.check("d", dict(d="a?.*"), layers, 0)
        assert "no file matches" in calc.error("d", dict(d="b*.npy"))
        np.save("a4.npy", layers)
        assert "a1.npy is 4x5 and a4.npy is 3x4x5" in calc.error("d", dict(d="a?.*"))
