#!/usr/bin/env python3
"""Runs the cases of run.py, and those of the other modules."""

import arrays
import chains
import grading
import pictures
import products
import run
import web

if __name__ == "__main__":
    for module in pictures, products, web, grading, arrays, chains:
        run.CASES.update({case.__name__: case for case in module.CASES})
    run.main()
