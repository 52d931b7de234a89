"""Write a repository in a shape that real ones have: python -m benchmarks.make_shapes SHAPE SIZE FOLDER

It prints the arguments to give `schedlint` there. The output is the same on every run.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import one_target, rendered


class Shape(NamedTuple):
    make: Callable[[Path, int], str]
    usual: int  # the size of a middling repository


SHAPES = {
    shape.make.__name__.replace("_", "-"): shape
    for shape in (
        Shape(one_target.plain, 200),
        Shape(one_target.handwritten, 200),
        Shape(one_target.one_namespace, 200),
        Shape(one_target.bulky, 10),
        Shape(one_target.daemons, 100),
        Shape(one_target.tight, 200),
        Shape(one_target.overfull, 200),
        Shape(one_target.budgets, 200),
        Shape(one_target.budgets_tight, 200),
        Shape(one_target.captured, 200),
        Shape(one_target.hook, 200),
        Shape(one_target.hook_tight, 200),
        Shape(one_target.scaled, 200),
        Shape(one_target.growing, 200),
        Shape(one_target.since, 200),
        Shape(one_target.plan, 200),
        Shape(rendered.overlays, 30),
        Shape(rendered.charts, 30),
        Shape(rendered.hook_flux, 100),
        Shape(rendered.many_targets, 50),
        Shape(rendered.big_capture, 30),
        Shape(rendered.gitops, 30),
    )
}


def main() -> None:
    listing = "\n".join(f"{name:14} {shape.usual:4}  {shape.make.__doc__}" for name, shape in SHAPES.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"shapes, with their usual size:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("shape", choices=SHAPES, metavar="SHAPE")
    parser.add_argument("size", type=int, metavar="SIZE")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} exists already")
    print(SHAPES[args.shape].make(args.folder, args.size))


if __name__ == "__main__":
    main()
