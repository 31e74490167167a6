"""Runs the gpuc that is on the PATH."""
import subprocess


def run_gpuc(*words, text=True, **options):
    """Any exit status is allowed, but a message from Vulkan's validation layer is not."""
    outcome = subprocess.run(["gpuc", *map(str, words)], capture_output=True, text=text, **options)
    assert ("validation" if text else b"validation") not in outcome.stderr, outcome.stderr
    return outcome
