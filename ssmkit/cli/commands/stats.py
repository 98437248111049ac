"""Test where shape differs between groups, or changes with a number such as age."""

from argparse import ArgumentParser, Namespace
from functools import partial

from ssmkit.cli.options import path
from ssmkit.errors import InputError
from ssmkit.study.progress import Monitor


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="STUDY", type=path, help="a study with a shape model")
    add("--effect", metavar="COLUMN", required=True, help="the column to test")
    add_column = partial(add, metavar="COLUMN", action="append", default=[])
    add_column("--covariate", help="a column to adjust for; repeat it for several")
    add("--table", metavar="cohort.csv", type=path, help="columns by id; the study keeps them")
    add("--out", metavar="DIR", type=path, help="(default: a folder in STUDY/statistics)")
    add_column("--groups", help="a column whose numbers name groups")
    add_column("--numbers", help="a column whose few numbers are amounts")
    add(
        "--compare",
        choices=("between", "within"),
        help="persons, if some have several scans (default: where the effect varies more)",
    )
    add("--permutations", metavar="N", type=int, help="(default: 4999)")


def run(options: Namespace, monitor: Monitor) -> int:
    from ssmkit.shape.permutation import PERMUTATIONS
    from ssmkit.shape.variables import Kind
    from ssmkit.study.columns import add_columns
    from ssmkit.study.findings import describe, file_word, write_effect
    from ssmkit.study.lock import locked
    from ssmkit.study.state import State
    from ssmkit.study.statistics import study_effect
    from ssmkit.study.study import Study

    if both := set(options.groups) & set(options.numbers):
        raise InputError(f"{min(both)} is given as --groups and as --numbers. Choose one.")
    if options.out and not (options.out / "effect.vtp").exists():
        for name in ("summary.csv", "summary.txt", "vertices.csv"):
            if (options.out / name).exists():
                raise InputError(f"{options.out / name} would be lost. Choose another folder.")
    kinds = {name: kind for kind in Kind for name in getattr(options, kind)}
    layout = Study.open(options.folder).layout
    with locked(layout):
        state = State.load(layout)
        if options.table and (strangers := add_columns(state, options.table)):
            monitor.message(f"In {options.table.name} but not the study: {', '.join(strangers)}.")
        effect = study_effect(
            state,
            options.effect,
            options.covariate,
            kinds=kinds,
            comparison=options.compare,
            permutations=PERMUTATIONS if options.permutations is None else options.permutations,
        )
        state.save()
    question = [options.effect, *options.covariate, *filter(None, [options.compare])]
    out = options.out or layout.folder / "statistics" / "+".join(map(file_word, question))
    write_effect(effect, out)
    for line in describe(effect):
        monitor.message(line)
    monitor.message(f"Saved in {out}. Open effect.vtp in Slicer to see where.")
    return 0
