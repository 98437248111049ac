"""Gathers what the report shows, and fills in its template."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ssmkit import __version__
from ssmkit.io.images import image_name, read_image
from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import read_model
from ssmkit.shape.effects import person_of
from ssmkit.study.quality import Status, verdicts
from ssmkit.study.report.privacy import plain_reason, without_files
from ssmkit.study.report.sheet import strips
from ssmkit.study.report.slices import three_planes
from ssmkit.study.report.views import VIEWS, jpeg
from ssmkit.study.runner import Runner
from ssmkit.study.state import State

MEAN_PIXELS = 400
OPEN_CARDS = 12  # the rest fold away, so that the modes are not hundreds of pictures down


def page(state: State, runner: Runner) -> str:
    layout, paths = state.layout, [*(s.path for s in state.subjects), *state.outline.values()]
    names = sorted((path.name for path in paths if image_name(path)), key=len, reverse=True)
    rows = [
        replace(row, reason=plain_reason(row.reason), note=without_files(row.note, names))
        for row in verdicts(state)
    ]
    with ThreadPoolExecutor(1) as beside:  # while the workers draw the subjects
        of_model = beside.submit(_of_model, state)
        shown = [row.subject for row in rows if row.status is not Status.FAILED]
        pictures = strips(state, runner, shown)
    mean, surface = read_image(layout.mean), read_mesh(layout.surface)
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    return environment.get_template("report.html").render(
        version=__version__,
        settings=state.settings,
        subject_count=len(state.subjects),
        mirrored={subject.id for subject in state.subjects if subject.mirrored},
        label_count=sum(name.startswith("label/") for name in state.outline),
        rows=rows,
        pictures=pictures,
        open_cards=OPEN_CARDS,
        views=VIEWS,
        mean=jpeg(three_planes(mean, surface, None, MEAN_PIXELS)),
        spacing_mm=mean.grid.spacing_mm.min(),
        vertex_count=len(surface.vertices),
        **of_model.result(),
    )


def _of_model(state: State) -> dict[str, Any]:
    # Loading matplotlib takes as long as drawing.
    from ssmkit.study.report.modes import COLOURS, draw_modes
    from ssmkit.study.report.plots import draw_plots

    if not state.layout.model.exists():
        return {"model": None, "modes": []}
    model, columns = read_model(state.layout.model), {s.id: s.columns for s in state.subjects}
    persons = [person_of(name, columns[name]) for name in model.subjects]
    found = {"model": model, "person_count": len(set(persons)), "modes": []}
    if model.mode_count:
        found["modes"], found["ticks_mm"] = draw_modes(model)
        found |= {"colours": COLOURS, "plots": draw_plots(model, persons, state.settings.seed)}
    return found
