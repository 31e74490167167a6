"""Random expressions with shapes, beside NumPy and SciPy.

GPUC_TEST_EXPRESSIONS sets how many there are, and GPUC_TEST_SEED sets the seed.
"""
import os

import numpy as np
from scipy import ndimage
from session import Session, numpy_value, same


def focal(reduce):
    def over(a, radius):
        size = (2 * radius + 1,) * 2 + (1,) * (a.ndim - 2)
        return ndimage.generic_filter(a, reduce, size, mode="constant", cval=np.nan)
    return over


def shift(a, dy, dx):
    return ndimage.shift(a, (dy, dx) + (0,) * (a.ndim - 2), order=0, cval=np.nan)


NEIGHBOURS = dict(focal_mean=focal(np.nanmean), focal_sum=focal(np.nansum), focal_min=focal(np.nanmin),
                  focal_max=focal(np.nanmax), shift=shift)


def random_step(random, x, shape, others):
    """One more operation on the array called `x`. NumPy may refuse it."""
    def pick(words):
        return random.choice(words.split())

    def subscript(length):
        ends = [random.choice(["", str(random.integers(-length, length + 1))]) for _ in range(2)]
        return random.choice([str(random.integers(-length, length)), ":", ":, None", f"{ends[0]}:{ends[1]}",
                              f"{ends[0]}::{pick('2 3 -1 -2')}"])

    axis = random.integers(-len(shape), len(shape)) if shape else None
    axes = tuple(int(axis) for axis in random.permutation(len(shape))[:random.integers(1, 3)])
    keep = f"keepdims={pick('True False')}"
    other = random.choice(others)
    factor = random.choice([n for n in range(1, 13) if np.prod(shape) % n == 0])
    # Only two axes, so that it is plain which are the rows and columns.
    plane = f"{x}.reshape({factor}, -1)"
    return random.choice([
        f"{x} {pick('+ - *')} {other}", f"max({x}, {other}.T)", f"tanh({x})", f"{x}.T", f"{x}.reshape(-1, {factor})",
        f"{x}[{', '.join(subscript(length) for length in shape[:random.integers(1, 4)])}]", f"{x}[..., ::-1]",
        f"{pick('sum mean std var min max median nansum nanmean nanmedian')}({x}, axis={axes}, {keep})",
        f"{x} - {pick('mean max median')}({x}, axis={axis}, keepdims=True)",
        f"percentile({x}, [10, 75], axis={axis}, {keep})", f"softmax({x}, axis={axis})",
        f"stack([{x}, {x} * 2, -{x}], axis={axis})", f"{x} @ {other}", f"{other}.T @ {x}", f"{x} @ {x}.T",
        f"{pick('focal_mean focal_sum focal_min focal_max')}({plane}, {pick('1 2 4')})",
        f"nan_to_num(shift({plane}, {pick('0 1 -2 11')}, {pick('0 -1 3')}))",
    ])


def random_expression(random, inputs):
    statements: list[str] = []
    names = [random.choice(list(inputs))]
    values = dict(inputs, **NEIGHBOURS)
    while len(statements) < 4:
        step = random_step(random, names[-1], values[names[-1]].shape, [*inputs, *names])
        try:
            value = numpy_value(step, values)
        except (ValueError, IndexError, SyntaxError, TypeError):
            continue
        if 1 < value.size < 20000 and np.ptp(value) > 1e-3:
            names.append(f"t{len(statements)}")
            values[names[-1]] = value
            statements.append(f"{names[-1]} = {step}")
    return "; ".join([*statements, names[-1]]), values[names[-1]]


def test_random_expressions():
    random = np.random.default_rng(int(os.environ.get("GPUC_TEST_SEED", 5)))
    inputs = dict(a=random.normal(size=(6, 12, 35)), b=random.normal(size=(35, 12)), c=random.normal(size=35),
                  d=random.normal(size=(12, 600)))
    with Session() as ample, Session("--max-memory", "48K") as tight:
        for number in range(int(os.environ.get("GPUC_TEST_EXPRESSIONS", 12))):
            text, wanted = random_expression(random, inputs)
            same(text, (tight if number % 2 else ample).array(text, inputs), wanted, 1e-9)
