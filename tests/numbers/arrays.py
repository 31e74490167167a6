"""Ways to run gpuc on arrays, and to look at what it wrote."""
import atexit
import functools
import os

import numpy as np

from program import run_gpuc as run
from session import Session

random = np.random.default_rng(11)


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
def shared_session():
    """One process for all the tests of a script. Each test has its own folder, so paths must be absolute."""
    session = Session("--verify")
    atexit.register(session.close)
    return session


def ask(expression, inputs, **more):
    """Sends calc a request, and gives its JSON answer. Each input is an array or a file's name."""
    files = {}
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            np.save(f"{name}.npy", value)
        files[name] = os.path.abspath(f"{name}.npy" if isinstance(value, np.ndarray) else value)
    if "output" in more:
        more["output"] = os.path.abspath(more["output"])
    request = {key.replace("_", "-"): value for key, value in more.items()}
    return shared_session().ask(expression, files, **request)


def answered(expression, inputs, **more):
    """As ask(), but the request must succeed."""
    answer = ask(expression, inputs, **more)
    assert answer["status"] == "ok", (expression, inputs, answer)
    return answer


def calc(expression, inputs, **more):
    """Gives the resulting array."""
    answered(expression, inputs, output="out.npy", **more)
    return np.load("out.npy")


def assert_same(got, wanted, what=""):
    assert np.array_equal(got, wanted, equal_nan=True), (what, got, wanted)
