#!/usr/bin/env python3
"""Prints the coefficients of templates/kernels/math.lua, lowest power first.

Each is a minimax fit by Lawson's method. They are rounded to floats one at a time, and the rest are
fitted again, so that those make up for the rounding.
"""

import math

import numpy as np

erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)


def nodes(low, high):
    return low + (high - low) * (1 - np.cos(np.pi * (np.arange(600) + 0.5) / 600)) / 2


def minimax(columns, wanted):
    scale, weights = np.abs(columns).max(0), np.ones(len(wanted))
    for _ in range(150):
        root = np.sqrt(weights)
        found = np.linalg.lstsq(columns / scale * root[:, None], wanted * root, rcond=None)[0]
        weights *= np.abs(columns / scale @ found - wanted) + 1e-30
        weights /= weights.sum()
    return found / scale


def fit(name, columns, wanted, unit):
    """Makes the sum of the columns, each times its coefficient, `wanted` to within few `unit`."""
    columns, left, rounded = columns / unit[:, None], wanted / unit, []
    for i in range(columns.shape[1]):
        rounded.append(np.float32(minimax(columns[:, i:], left)[0]))
        left = left - columns[:, i] * rounded[-1]
    print(f"{name}: {', '.join(map(str, rounded))} (error {np.abs(left).max():.1e})")


def powers(x, first, last):
    return x[:, None] ** np.arange(first, last + 1)


def fit_quotient(name, x, function):
    """As x * P(x * x) / (1 + x * x * Q(x * x)). Gives the six terms of P, then the five of Q."""
    wanted, below = function(x) / x, np.ones_like(x)
    columns = np.hstack([powers(x * x, 0, 5), -wanted[:, None] * powers(x * x, 1, 5)])
    for _ in range(4):
        found = minimax(columns / (wanted * below)[:, None], 1 / below)
        below = 1 + powers(x * x, 1, 5) @ found[6:]
    fit(name, columns, wanted, wanted * below)


def main():
    r = nodes(-0.35, 0.35)
    fit("EXPM1", powers(r, 2, 6), np.expm1(r) - r, np.abs(np.expm1(r)))
    r = nodes(-0.5, 0.5)
    fit("EXP2", powers(r, 1, 5), 2**r - 1, 2**r)
    s = nodes(0, 1 / 3)
    fit("ATANH", powers(s * s, 1, 4), np.arctanh(s) / s - 1, np.ones_like(s))
    fit_quotient("ERF", nodes(0, 3.92), erf)
    # The error may grow far out in the tail, where the function is next to nothing.
    a = nodes(0, 14.5)
    tail = np.log2(erfc(a / math.sqrt(2)))
    fit("TAIL", powers(a, 1, 10), tail, 1 + (a / 2.5) ** 2 + (a / 4) ** 16)


if __name__ == "__main__":
    main()
