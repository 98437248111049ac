"""Register two images."""

from argparse import ArgumentParser, Namespace

from ssmkit.cli.options import add_metric, path
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor
from ssmkit.study.settings import METRICS


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("fixed", metavar="FIXED", type=path)
    add("moving", metavar="MOVING", type=path)
    add("--out", metavar="T.h5", type=path, required=True, help="the map from FIXED to MOVING")
    add("--resampled", metavar="IMAGE", type=path, help="MOVING on FIXED's grid")
    add_metric(parser, METRICS[0])


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.io.images import image_path, read_image, write_image
    from ssmkit.io.transforms import transform_path, write_transform
    from ssmkit.registration.pairwise import register

    out, resampled = (
        transform_path(options.out),
        options.resampled and image_path(options.resampled),
    )
    if resampled and resampled.resolve() in (options.fixed.resolve(), options.moving.resolve()):
        raise InputError(f"--resampled would write over {resampled.name}. Choose another name.")
    fixed, moving = read_image(options.fixed), read_image(options.moving)
    transform = register(fixed, moving, options.metric)
    write_transform(transform, out)
    if resampled:
        write_image(transform.resample(moving, fixed.grid), resampled)
    monitor.message(f"Saved {out}.")
    return 0
