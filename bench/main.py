#!/usr/bin/env python3
"""Runs the cases of run.py, and those of pictures.py and products.py."""

import pictures
import products
import run

if __name__ == "__main__":
    run.CASES.update({case.__name__: case for case in (*pictures.CASES, *products.CASES)})
    run.main()
