"""Runs each guide's commands in one shell, and compares what they print with what the guide shows."""
import doctest
import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SEPARATOR = "-- next command --\n"


def examples_in(guide):
    """A line that starts with $ is a command, and the indented lines under it are its output, where ... is anything."""
    examples = []
    for line in guide.read_text().splitlines():
        if line.startswith("    $ "):
            examples.append([line[6:], ""])
        elif line.startswith("    "):
            examples[-1][1] += line[4:] + "\n"
    return examples


def test_guides():
    guides = sorted((REPOSITORY / "docs/guides").glob("*.md"))
    assert len(guides) >= 5
    for guide in guides:
        os.mkdir(guide.stem)
        os.symlink(REPOSITORY / "samples", f"{guide.stem}/samples")
        examples = examples_in(guide)
        script = "".join(f"{command}\nprintf -- '{SEPARATOR}'\n" for command, _ in examples)
        outcome = subprocess.run(["bash", "-ec", script], cwd=guide.stem, stdin=subprocess.DEVNULL, text=True,
                                 capture_output=True)
        assert outcome.returncode == 0, (guide.name, outcome.stderr)
        for (command, shown), printed in zip(examples, outcome.stdout.split(SEPARATOR)):
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), (command, printed)
