"""pendulum beside a fused CUDA kernel, which is compiled by CuPy, and its animation on a pseudo-terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
import time

from harness import Row, module, race, seconds
from peers import cuda

# Unit masses and lengths. The state stays in registers, and each stage takes two sincosf.
PEER = r"""
__device__ float4 slope(float4 s) {
  float s1, c1, s2, c2;
  sincosf(s.x, &s1, &c1);
  sincosf(s.y, &s2, &c2);
  float sine = s1 * c2 - c1 * s2, cosine = c1 * c2 + s1 * s2;
  float upper = -sine * s.w * s.w - 2 * 9.81f * s1, lower = sine * s.z * s.z - 9.81f * s2;
  float share = 1 / (2 - cosine * cosine);
  return make_float4(s.z, s.w, (upper - cosine * lower) * share, (2 * lower - cosine * upper) * share);
}
__device__ float4 add(float4 a, float k, float4 b) {
  return make_float4(a.x + k * b.x, a.y + k * b.y, a.z + k * b.z, a.w + k * b.w);
}
extern "C" __global__ void advance(float4* states, int count, int steps, float h) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float4 s = states[i];
  for (int step = 0; step < steps; step++) {
    float4 a = slope(s), b = slope(add(s, h / 2, a)), c = slope(add(s, h / 2, b)), d = slope(add(s, h, c));
    s = add(s, h / 6, add(add(a, 1, d), 2, add(b, 1, c)));
  }
  states[i] = s;
}
"""

ANGLES_AFTER_A_SECOND = -0.406686941, -0.966527042  # From (2, 2).


def peer_run(theta1, theta2, steps, *options):
    """Its last states, and its steps a second."""
    cuda()
    cupy = module("cupy")
    kernel, count = cupy.RawKernel(PEER, "advance", options=options), len(theta1)
    start = cupy.zeros((count, 4), "float32")
    start[:, 0], start[:, 1] = cupy.asarray(theta1), theta2
    states = start.copy()

    def work():
        states[:] = start
        kernel((-(-count // 128),), (128,), (states, cupy.int32(count), cupy.int32(steps), cupy.float32(0.001)))
        cupy.cuda.Device().synchronize()

    return states, count * steps / race(1, work)[0]


def steps(setting, count=4_000_000, duration=20):
    numpy = module("numpy")

    def ours(*options):
        return setting.json("pendulum", "--bench", "--count", count, "--theta1", "90deg:91deg", "--theta2", "90deg",
                            "--time", duration, *options)["steps_per_second"]

    def error(angles):
        return max(abs(float(got) - wanted) for got, wanted in zip(angles, ANGLES_AFTER_A_SECOND))

    setting.json("pendulum", "--device=vulkan", "--count", 1, "--theta1", 2, "--theta2", 2, "--time", 1, "-o", setting.scratch / "one.npy")
    our_error, our_rate = error(numpy.load(setting.scratch / "one.npy")[0]), ours()
    total = count * duration * 1000
    for name, options in ("CUDA, sincosf", ()), ("CUDA, fast math", ("--use_fast_math",)):
        rate = peer_run(numpy.radians(numpy.linspace(90, 91, count)), numpy.pi / 2, duration * 1000, *options)[1]
        peer_error = error(peer_run([2.0], 2.0, 1000, *options)[0][0])
        yield Row(f"{count:,} pendulums for {duration} s, f32", total / our_rate, total / rate, "s", name,
                  f"{our_rate / 1e9:.1f} and {rate / 1e9:.1f} G steps/s; errors {our_error:.1e} and {peer_error:.1e}")
    our_rate = ours("--dtype", "f64")
    yield Row("the same in f64", total / our_rate, None, "s", note=f"{our_rate / 1e9:.1f} G steps/s")
    yield Row("2048x2048 flip map of 30 s, whole process", seconds(lambda: setting.json(
        "pendulum", "--grid", "2048x2048", "--time", 30, "-o", setting.scratch / "flips.png")), None, "s")


def frame_times(*command):
    """When each frame came, on a terminal of 200x50 that reads as fast as it can."""
    master, slave = pty.openpty()
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    times, tail, mark = [], b"", b"\x1b[?2026h"
    with subprocess.Popen(command, stdin=slave, stdout=slave), open(master, "rb", buffering=0) as screen:
        os.close(slave)
        while b"\x1b[?1049l" not in tail and (piece := screen.read(1 << 16)):
            tail = tail[1 - len(mark):] + piece
            times += [time.perf_counter()] * tail.count(mark)
    return times


def animation(setting):
    for fps in 60, 1000:
        times = frame_times(setting.gpuc, "pendulum", "--count=1000000", "--time=10", "--color=truecolor", f"--fps={fps}")
        gaps = sorted(later - earlier for earlier, later in zip(times, times[1:]))
        yield Row(f"1,000,000 pendulums on a 200x50 terminal, --fps {fps}", len(gaps) / sum(gaps), None, "frames/s",
                  note=f"99% of gaps are under {1000 * gaps[len(gaps) * 99 // 100]:.1f} ms")
