"""scores.csv: each subject of the model as a row of numbers."""

from ssmkit.io.meshes import read_mesh
from ssmkit.io.models import read_model
from ssmkit.io.tables import write_table
from ssmkit.study.keys import digest, file_key
from ssmkit.study.state import State


def write_scores(state: State) -> None:
    """Volume and area at true size, then the scores in SD. Does nothing if they are up to date."""
    layout = state.layout
    key = digest(file_key(state, layout.model), state.records.get("model"))
    if layout.scores.exists() and state.records.get("scores") == key:
        return
    model, rows = read_model(layout.model), []
    for name, scores in zip(model.subjects, model.scores.round(5).tolist(), strict=True):
        mesh = read_mesh(layout.mesh(name))
        size = round(mesh.volume_mm3, 3), round(mesh.area_mm2, 3)
        rows.append([name, *size, "yes" if model.scaled else "no", *scores])
    modes = [f"mode_{number + 1}_sd" for number in range(model.mode_count)]
    write_table(
        ["subject", "volume_mm3", "area_mm2", "scores_without_size", *modes], rows, layout.scores
    )
    state.records["scores"] = key
