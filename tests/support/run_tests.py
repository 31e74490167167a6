"""Runs each function named test_* in a script, in a folder of its own, and prints only failures.

gpuc_tests calls this. To run one script by hand, put gpuc on the PATH and, in an empty folder:

    python3 CHECKOUT/tests/support/run_tests.py CHECKOUT/tests/pictures/colour.py
"""
import os
import runpy
import sys
import traceback

script = sys.argv[1]
sys.path.insert(0, os.path.dirname(script))
tests = {name: test for name, test in runpy.run_path(script).items() if name.startswith("test_")}
assert tests, f"{script} has no tests"
home = os.getcwd()
failed = False
for name, test in tests.items():
    os.mkdir(os.path.join(home, name))
    os.chdir(os.path.join(home, name))
    try:
        test()
    except Exception:
        traceback.print_exc()
        failed = True
sys.exit(1 if failed else 0)
