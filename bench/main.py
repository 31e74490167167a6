#!/usr/bin/env python3
"""Runs the cases of run.py, and those of pictures.py, products.py and web.py."""

import pictures
import products
import run
import web

if __name__ == "__main__":
    run.CASES.update({case.__name__: case for case in (*pictures.CASES, *products.CASES, *web.CASES)})
    run.main()
