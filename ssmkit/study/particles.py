"""From a folder of surfaces to a folder of particle files."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ssmkit.io.fits import is_by_product
from ssmkit.io.images import Segments, image_name, segment_choice, tell_of_several_labels
from ssmkit.io.particles import LOCAL, WORLD, write_particles
from ssmkit.particles.correspondence import Particles, correspond, require_enough
from ssmkit.study.progress import Monitor
from ssmkit.study.surfaces import find_surfaces, read_surface
from ssmkit.study.workers import running

READING_SHARES = {False: 0.1, True: 0.5}  # of the time, by whether there are label images


@dataclass(frozen=True, eq=False)
class Placement:
    """The `particles` of the shapes `ids`, and why each of the `failures` was left out."""

    ids: tuple[str, ...]
    particles: Particles
    failures: dict[str, str]


def place_particles(
    surfaces: Path | str,
    count: int,
    out: Path | str,
    *,
    segments: Segments = (),
    aligned: bool = False,
    scaling: bool = True,
    jobs: int | None = None,
    monitor: Monitor | None = None,
) -> Placement:
    """Saves `<id>_local.particles` and `<id>_world.particles` in `out`, and removes nothing."""
    paths = {
        name: path for name, path in find_surfaces(surfaces).items() if not is_by_product(path)
    }
    out = Path(out).expanduser()
    require_enough(len(paths), count)
    out.mkdir(parents=True, exist_ok=True)  # fails now, and not after the work
    reading = READING_SHARES[any(map(image_name, paths.values()))]
    with running(jobs, None, monitor, paths.values()) as runner:
        if not segment_choice(segments):
            tell_of_several_labels(paths.values(), runner.monitor.message)
        runner.expect(1)
        tasks = {name: partial(read_surface, path, segments) for name, path in paths.items()}
        meshes = dict(runner.each("Surfaces", reading / len(tasks), tasks))

    def report(done: float) -> None:
        # The runner has counted only the reading, so what is left is given in proportion to it.
        runner.expect(reading / (reading + (1 - reading) * done) - reading)
        runner.announce("Particles", round(100 * done), 100)

    found = correspond([*meshes.values()], count, aligned=aligned, scaling=scaling, progress=report)
    for name, local, world in zip(meshes, found.local, found.world, strict=True):
        write_particles(local, out / f"{name}{LOCAL}")
        write_particles(world, out / f"{name}{WORLD}")
    saved = {path.name.removesuffix(WORLD) for path in out.glob(f"[!.]*{WORLD}")}
    if earlier := sorted(saved - meshes.keys()):
        runner.monitor.message(
            f"{out} also holds earlier particles, which do not correspond to the new ones: "
            f"{', '.join(earlier)}. Delete them before you use the folder as one set."
        )
    return Placement(tuple(meshes), found, runner.failures)
