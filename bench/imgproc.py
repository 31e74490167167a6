"""imgproc beside vips, cat and a bare open of the device. Files are in memory; all but the kernel are whole processes."""

import json
import shlex
import statistics

from harness import Row, folder_of_links, peak_mib, race, require, run, shell


def grade(setting):
    trace = setting.scratch / "trace.json"
    sliders = [f"--{name}=0.6" for name in ("exposure", "temperature", "tint", "brightness", "contrast", "saturation")]

    def device_ms(*options):
        run(setting.gpuc, "imgproc", "--device=vulkan", *sliders, *options, f"--profile={trace}", setting.photo, setting.scratch / "out.ppm")
        events = json.loads(trace.read_text())["traceEvents"]
        return sum(event["dur"] for event in events if event.get("cat") == "device" and "grade" in event["name"]) / 1000

    for case, options in ("as stored", ["--no-auto-orient"]), ("turned upright", []):
        yield Row(f"grade kernel, every slider, {case}", statistics.median(device_ms(*options) for _ in range(5)), None, "ms")


def startup(setting):
    small = setting.scratch / "small.png"
    run(setting.gpuc, "imgproc", "--resize", "512x512^", setting.photo, small)
    ours, bare = race(15, lambda: run(setting.gpuc, "imgproc", "--device=vulkan", "--brightness", "0.6", small, setting.scratch / "out.png"),
                      lambda: run(setting.helpers / "open_close"))
    yield Row("512x512 PNG, warm cache", ours * 1000, bare * 1000, "ms", "bare open and close")


def png(setting):
    require("vips")
    source, ours_out, peer_out = (setting.scratch / f"{name}.png" for name in ("in", "ours", "peer"))
    run("vips", "copy", setting.photo, f"{source}[strip]")
    ours, peer = race(3, lambda: run(setting.gpuc, "imgproc", "--brightness", "0.6", source, ours_out),
                      lambda: run("vips", "gamma", source, peer_out, "--exponent", "1.149"))
    yield Row("PNG to PNG", ours * 1000, peer * 1000, "ms", "vips gamma")
    yield Row("PNG to PNG, file size", ours_out.stat().st_size / 1e6, peer_out.stat().st_size / 1e6, "MB", "vips gamma")


def frames(setting, count=240):
    clip, cube = setting.scratch / "clip.raw", setting.scratch / "look.cube"
    run(setting.gpuc, "imgproc", "--resize", "3840x2160^", setting.photo, clip)
    run(setting.gpuc, "imgproc", "--preset", "vivid", "--export-cube", cube)

    def through(*command):
        return lambda: shell(f"cat {shlex.join([str(clip)] * count)} | {shlex.join(map(str, command))} | cat >/dev/null")

    ours, peer = race(1, through(setting.gpuc, "imgproc", "--raw", "3840x2160:rgb24", "--lut", cube, "-", "-"), through("cat"))
    yield Row(f"{count} raw 4K frames through a LUT", ours, peer, "s", "cat", f"{count / ours:.0f} and {count / peer:.0f} frames/s")


def memory(setting):
    source = setting.scratch / "medium.jpg"
    run(setting.gpuc, "imgproc", "--resize", "2000x2000", setting.photo, source)

    def peak(count):
        folder = folder_of_links(setting, f"memory-{count}", source, count)
        return peak_mib(setting.gpuc, "imgproc", "--brightness", "0.6", folder, "-o", setting.scratch / "out")

    peak(400)  # A batch that has to compile its shaders also holds the compiler.
    yield Row("peak memory, 5,000 JPEGs of 3 megapixels", peak(5000), peak(500), "MiB", "gpuc on 500")
