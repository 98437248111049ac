"""A folder of meshes or label images, as named meshes."""

from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.geometry.mesh import Mesh
from ssmkit.geometry.repair import without_fragments
from ssmkit.io.images import EXTENSIONS, Segments, image_name, read_mask, segment_choice
from ssmkit.io.meshes import READERS, read_mesh
from ssmkit.segmentation.surface import template_surface


def find_surfaces(folder: Path | str) -> dict[str, Path]:
    """The meshes and label images in `folder`, in order of id: the name without its extension."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Check the name.")
    found: dict[str, tuple[str, Path]] = {}
    for path in sorted(folder.iterdir()):
        name = path.stem if path.suffix.lower() in READERS else image_name(path)
        if name and path.is_file() and not path.name.startswith("."):
            _, other = found.setdefault(name.casefold(), (name, path))
            if other != path:
                raise InputError(
                    f'{other.name} and {path.name} would both be the shape "{name}". '
                    f"Keep one of them in {folder}."
                )
    if not found:
        raise InputError(
            f"There are no surfaces in {folder}. Choose the folder that holds the meshes or "
            f"label images ({', '.join([*READERS, *EXTENSIONS])})."
        )
    return dict(sorted(found.values()))


def read_surface(path: Path | str, segments: Segments = ()) -> Mesh:
    """A mesh, or the surface of an image's `segments` or all of them, without stray fragments."""
    path = Path(path)
    if image_name(path) is None:
        return without_fragments(read_mesh(path))
    mask = read_mask(path, segment_choice(segments))
    try:
        return template_surface(mask)
    except InputError as error:
        raise InputError(f"{path.name} gives no surface. {error}") from None


def read_surfaces(folder: Path | str, segments: Segments = ()) -> dict[str, Mesh]:
    return {name: read_surface(path, segments) for name, path in find_surfaces(folder).items()}
