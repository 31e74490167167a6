"""One gpuc calc that answers requests, so that a test of many expressions opens the device once."""
import json
import subprocess
import warnings

import numpy as np

np.seterr(all="ignore")
warnings.simplefilter("ignore")


class Session:
    def __init__(self, *options):
        self.process = subprocess.Popen(["gpuc", "-q", "calc", "--request", "-", *options], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        complaints = self.process.communicate()[1]
        assert "validation" not in complaints, complaints

    def ask(self, expression, inputs, **more):
        """An input is an array, or what a request takes."""
        files = dict(inputs)
        for name, value in inputs.items():
            if isinstance(value, np.ndarray):
                files[name] = name + ".npy"
                np.save(files[name], value)
        assert self.process.stdout and self.process.stderr
        print(json.dumps(dict(expression=expression, inputs=files, **more)), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, (expression, self.process.stderr.read())
        return json.loads(answer)

    def report(self, expression, inputs, **more):
        answer = self.ask(expression, inputs, **more)
        assert answer["status"] == "ok", (expression, answer)
        return answer

    def array(self, expression, inputs, **more):
        self.report(expression, inputs, output="out.npy", **more)
        return np.load("out.npy")

    def error(self, expression, inputs, **more):
        answer = self.ask(expression, inputs, output="out.npy", **more)
        assert answer["status"] == "error", (expression, answer)
        return answer["error"]

    def check(self, expression, inputs, wanted=None, tolerance=None, **more):
        """By default NumPy evaluates the same text, and the types must agree too."""
        got = self.array(expression, inputs, **more)
        if wanted is None:
            wanted = numpy_value(expression, inputs)
            assert got.dtype == wanted.dtype, (expression, got.dtype, wanted.dtype)
        same(expression, got, wanted, tolerance)
        return got


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def numpy_value(expression, inputs):
    def extreme(of_two, of_one):
        return lambda a, *b, **options: of_two(a, *b) if b else of_one(a, **options)

    names = dict(vars(np), softmax=softmax, max=extreme(np.maximum, np.max), min=extreme(np.minimum, np.min), **inputs)
    *statements, result = expression.replace("\n", ";").split(";")
    exec("\n".join(map(str.strip, statements)), names)
    return np.asarray(eval(result.strip(), names))


def same(what, got, wanted, tolerance=None):
    """Floats may differ by the tolerance times the largest finite value."""
    assert got.shape == np.shape(wanted), (what, got.shape, np.shape(wanted))
    if got.dtype.kind != "f":
        assert np.array_equal(got, wanted), (what, got, wanted)
        return
    wanted = np.asarray(wanted, "f8")
    if tolerance is None:
        tolerance = 2e-5 if got.dtype == "f4" else 1e-12
    allowed = tolerance * np.max(abs(wanted), where=np.isfinite(wanted), initial=0)
    wrong = ~np.isclose(got, wanted, 0, allowed, equal_nan=True)
    assert not wrong.any(), (what, np.argwhere(wrong)[:3].tolist(), got[wrong][:3], wanted[wrong][:3])
