"""Seeded random programs of array calls, and what NumPy and SciPy make of them.

    write FOLDER WIDEST SEED COUNT SIZE NAME...   writes each case's inputs, and its calls as N.txt, and prints their number
    check FOLDER WIDEST SEED COUNT SIZE NAME...   compares the results that Java saved, and prints each that differs

WIDEST is the device's widest float. If that is float32, it takes the place of float64 in all but comparisons and searches.

Each topic in `cases` has families, and a family may have variants. A COUNT of "each" gives every family one case, and "all"
every variant; with a number, the variants take turns. A NAME is that of a topic, a family or a variant. Without one, all take part.
"""
import sys
from pathlib import Path

from cases import creation, elementwise, fourier, grouping, indexing, linear_algebra, ordering, reduction, shape, signal, sparse
from cases.case import FAMILIES, Case, np, wide


def make(family, variant, seed, size):
    for attempt in range(1000):
        case = Case(seed + [attempt], size)
        try:
            family(case, *variant)
            return case
        except (TypeError, ValueError, OverflowError):
            if attempt == 999:
                raise


def difference(case, actual):
    expected = case.last.data
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    same = (actual == expected) | ((actual != actual) & (expected != expected))
    if case.epsilons and expected.dtype.kind in "fc":
        limits, scale = np.finfo(expected.dtype), np.abs(expected) if case.scale is None else case.scale
        allowed = case.epsilons * (limits.eps * wide(np.asarray(scale)) + limits.smallest_subnormal)
        same |= np.isfinite(expected) & (np.abs(wide(actual) - wide(expected)) <= allowed)
        # Which parts of a complex number overflow is left open.
        same |= (expected.dtype.kind == "c") & ~np.isfinite(expected) & ~np.isfinite(actual)
    if not np.all(same):
        at = tuple(int(n) for n in np.argwhere(~np.asarray(same))[0])
        return f"{np.sum(~same)} of {expected.dtype}{expected.shape} differ; at {at}: {actual[at]!r}, not {expected[at]!r}"


def main(action, folder, _widest, seed, count, size, *names):
    turns = []
    for family, variants in FAMILIES:
        wanted = [it for it in variants if not names or {family.__module__[len("cases."):], family.__name__, *it} & set(names)]
        turns += [(family, it) for at, it in enumerate(wanted) if count != "each" or at == int(seed) % len(wanted)]
    count = int(count) if count.isdigit() else len(turns)
    if action == "write":
        print(count)
    for number in range(count):
        family, variant = turns[number % len(turns)]
        case, path = make(family, variant, [int(seed), number], int(size)), lambda suffix: Path(folder, f"{number}{suffix}")
        if action == "write":
            path(".txt").write_text("\n".join(case.lines))
            for line, values in case.inputs.items():
                np.save(path(f"-{line}.npy"), values)
            continue
        problem = path(".error").read_text() if path(".error").exists() else difference(case, np.load(path(".npy")))
        if problem:
            inputs = {line: f"{values.dtype.name}{values.shape}" for line, values in case.inputs.items()}
            calls = "; ".join(f"v{line}={inputs.get(line, text)}" for line, text in list(enumerate(case.lines))[-14:])
            print(f"case {number} ({' '.join([family.__name__, *map(str, variant)])}): {problem}\n    {calls}")


main(*sys.argv[1:])
