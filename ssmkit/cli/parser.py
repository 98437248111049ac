"""The commands and their options. Nothing heavy is imported, so that --help is quick."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from pathlib import Path

from ssmkit import __version__
from ssmkit.study.settings import METRICS, Stage

METRIC_HELP = (
    "how images are compared; nmi suits scans whose contrasts differ (default: correlation)"
)


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="ssmkit", description="Statistical shape models from raw scans and one outline."
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(progress="bar")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    demo = command("demo", "build a model of generated vertebra phantoms")
    demo.add_argument("folder", metavar="DIR", type=_path, nargs="?", default=Path("ssmkit-demo"))
    demo.add_argument("--scans-only", action="store_true", help="make the cohort and build nothing")
    _add_work_options(demo)
    _add_build_options(command("build", "do whatever a study is missing, up to its shape model"))

    register = command("register", "register two images")
    register.add_argument("fixed", metavar="FIXED", type=_path)
    register.add_argument("moving", metavar="MOVING", type=_path)
    register.add_argument(
        "--out", metavar="T.h5", type=_path, required=True, help="the map from FIXED to MOVING"
    )
    register.add_argument("--resampled", metavar="IMAGE", type=_path, help="MOVING on FIXED's grid")
    register.add_argument("--metric", choices=METRICS, default=METRICS[0], help=METRIC_HELP)

    view = command("view", "open the Slicer modules in a window of their own")
    view.add_argument("folder", metavar="STUDY", type=_path, nargs="?")
    return parser


def _add_build_options(build: ArgumentParser) -> None:
    build.add_argument("folder", metavar="STUDY", type=_path, help="the study's folder")
    scans = {"nargs": "+", "action": "extend", "type": _path, "metavar": "PATH"}
    add = build.add_argument_group("cohort").add_argument
    add("--images", **scans, help="the whole cohort: a folder, files, or a cohort.csv")  # type: ignore[arg-type]
    add("--add", **scans, help="scans to add to the cohort")  # type: ignore[arg-type]
    add = build.add_argument_group("outline").add_argument
    add("--segmentation", metavar="FILE", type=_path, help="drawn on STUDY/template/mean.nrrd")
    add(
        "--label",
        metavar="ID=FILE",
        type=_label,
        action="append",
        default=[],
        help="drawn on a subject's scan instead; repeat it to fuse several",
    )
    add(
        "--rebuild-mean",
        action="store_true",
        help="remake an outlined mean image, and carry the outline over",
    )
    add = build.add_argument_group("settings, which the study remembers").add_argument
    add("--metric", choices=METRICS, help=METRIC_HELP)
    add("--vertices", metavar="N", type=int, help="of each mesh (default 0: as fine as the image)")
    add(
        "--refine",
        action=BooleanOptionalAction,
        help="move each mesh onto its scan's edges (default: on)",
    )
    add("--scaling", action=BooleanOptionalAction, help="take size out of the model (default: on)")
    build.add_argument(
        "--until", choices=[str(s) for s in Stage], default=Stage.MODEL, help="the last stage to do"
    )
    _add_work_options(build)


def _add_work_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--jobs", metavar="N", type=int, help="subjects at once (default: one a core)"
    )
    command.add_argument(
        "--progress",
        choices=("bar", "json"),
        default="bar",
        help="json prints a line an event, and cancels when standard input closes",
    )


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _label(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError(f'"{text}" must be a subject\'s id, then =, then its label file')
    return name, _path(file)
