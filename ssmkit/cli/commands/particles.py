"""Place corresponding particles on meshes or label images."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import SOME_FAILED, add_segments, add_work_options, path
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("surfaces", metavar="SURFACE_DIR", type=path, help="a mesh or a label image a shape")
    add("--count", metavar="N", type=int, required=True, help="particles on each shape")
    add("--out", metavar="DIR", type=path, required=True, help="for the .particles files")
    add_segments(parser)
    add("--aligned", action="store_true", help="compare the shapes where they are")
    add("--no-scaling", action="store_true", help="leave differences of size in")
    add_work_options(parser)


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.study.particles import place_particles

    scaling = not (options.no_scaling or options.aligned)
    placed = place_particles(
        options.surfaces,
        options.count,
        options.out,
        segments=options.segment,
        aligned=options.aligned,
        scaling=scaling,
        jobs=options.jobs,
        monitor=monitor,
    )
    monitor.message(
        f"Saved {options.count} particles on each of {len(placed.ids)} shapes in {options.out}. "
        f"The world particles are at {'the mean' if scaling else 'true'} size."
    )
    return SOME_FAILED if placed.failures else 0
