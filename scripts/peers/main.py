"""Time tne beside its peers, on the same inputs and two threads, and print a Markdown table."""

import argparse
import os
import tempfile
from pathlib import Path

# The peers read these when they are imported.
os.environ.update(OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2", RAYON_NUM_THREADS="2", NUMBA_NUM_THREADS="2")

import products
import stages
from ours import Bench

ROWS = {row.__name__.replace("_", "-"): row for row in products.COMPARISONS + stages.COMPARISONS}


def seconds(time: float) -> str:
    """Three digits, with no exponent for long times."""
    return f"{float(f'{time:.3g}'):g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"some of: {' '.join(ROWS)}")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"unknown rows: {' '.join(sorted(unknown))}")
    print("| stage | peer | peer, s | tne, s | ratio | quality: peer, tne |")
    print("|---|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for name in names:
            for row in ROWS[name](bench):
                ratio = row.theirs / row.ours
                times = f"{seconds(row.theirs)} | {seconds(row.ours)} | {ratio:.1f}x"
                print(f"| {row.stage} | {row.peer} | {times} | {row.quality} |", flush=True)


if __name__ == "__main__":
    main()
