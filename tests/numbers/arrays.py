"""Ways to run gpuc on arrays, and to look at what it wrote."""
import atexit
import functools
import json
import os
import subprocess

import numpy as np

random = np.random.default_rng(11)
np.seterr(all="ignore")


def run(*words, **options):
    outcome = subprocess.run(["gpuc", *map(str, words)], capture_output=True, text=True, **options)
    assert "validation" not in outcome.stderr, outcome.stderr
    return outcome


def ok(*words):
    """Gives what it printed."""
    outcome = run(*words)
    assert outcome.returncode == 0, (words, outcome.stderr)
    return outcome.stdout


def refused(message, *words, status=1):
    outcome = run(*words)
    assert outcome.returncode == status and message in outcome.stderr, (words, outcome.returncode, outcome.stderr)


def write(name, text):
    with open(name, "w") as file:
        file.write(text)
    return name


@functools.cache
def answerer():
    """One process for all the requests, so that the device opens once."""
    process = subprocess.Popen(["gpuc", "-q", "calc", "--verify", "--request", "-"], text=True, stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    atexit.register(process.communicate)
    return process


def ask(expression, inputs, **more):
    """Each input is an array or a file's name."""
    files = {}
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            np.save(f"{name}.npy", value)
        files[name] = os.path.abspath(f"{name}.npy" if isinstance(value, np.ndarray) else value)
    if "output" in more:
        more["output"] = os.path.abspath(more["output"])
    request = {key.replace("_", "-"): value for key, value in more.items()}
    print(json.dumps(dict(expression=expression, inputs=files, **request)), file=answerer().stdin, flush=True)
    return json.loads(answerer().stdout.readline())


def answered(expression, inputs, **more):
    answer = ask(expression, inputs, **more)
    assert answer["status"] == "ok", (expression, inputs, answer)
    return answer


def calc(expression, inputs, **more):
    answered(expression, inputs, output="out.npy", **more)
    return np.load("out.npy")


def assert_same(got, wanted, what=""):
    assert np.array_equal(got, wanted, equal_nan=True), (what, got, wanted)
