import numpy as np
import pytest

from cohorts import run
from ssmkit.errors import InputError
from ssmkit.io.meshes import read_mesh
from ssmkit.io.tables import read_table
from ssmkit.shape.effects import shape_effect
from ssmkit.study.columns import add_columns
from ssmkit.study.scores import write_scores
from ssmkit.study.state import State
from ssmkit.study.statistics import study_effect


def table(folder, text):
    (folder / "cohort.csv").write_text(text)
    return folder / "cohort.csv"


def test_a_study_made_from_a_folder_takes_a_table_and_keeps_it(study, tmp_path):
    cohort = table(tmp_path, "ID;Age;Person\nS0;20,5;a\ns1;31;b\ns2;NA\ns3;47\ns4;60\ns9;33\n")
    result = run("stats", study.layout.folder, "--effect", "age", "--table", cohort)
    assert result.returncode == 0
    for words in ("s9", "s2 (no age)", "Size was taken out", "20.5 to 60"):
        assert words in result.stdout + result.stderr
    out, effect = (
        study.layout.folder / "statistics/age",
        study_effect(State.load(study.layout), "age"),
    )
    saved = [float(row["p_corrected"]) for row in read_table(out / "vertices.csv")]
    assert np.allclose(saved, effect.test.p_corrected)
    assert np.allclose(read_mesh(out / "shape_2_60.vtp").vertices, effect.shapes["60"].vertices)
    assert np.allclose(read_mesh(out / "effect.vtp").vertices, study.model().mean.vertices)
    assert read_table(out / "summary.csv")[0]["left_out"] == "s2"


def test_a_refused_question_changes_nothing(study, tmp_path):
    before, cohort = study.subjects, table(tmp_path, "id,age\ns0,old\ns1,31\n")
    result = run("stats", study.layout.folder, "--effect", "age", "--table", cohort)
    assert result.returncode == 2
    assert study.subjects == before
    assert not (study.layout.folder / "statistics").exists()


def test_a_table_matches_by_image_and_keeps_other_columns(study, tmp_path):
    study.change_subject("s1", columns={"sex": "F", "age": "1"})
    state = State.load(study.layout)
    add_columns(state, table(tmp_path, "Image,AGE,Person\nC:\\scans\\s1.nii.gz,40,p\n"))
    assert state.subject("s1").columns == {"sex": "F", "AGE": "40", "person": "p"}


@pytest.mark.parametrize(
    ("text", "words"),
    [("age\n3\n", "headed"), ("id,age\ns1,3\nS1,4\n", "two rows"), ("id,age\nx,3\n", "No row")],
)
def test_a_table_that_cannot_be_matched_gets_a_sentence(finished, tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        add_columns(State.load(finished.layout), table(tmp_path, text))


def test_a_stale_model_is_not_tested(study):
    study.configure(scaling=False)
    with pytest.raises(InputError, match="out of date"):
        study_effect(State.load(study.layout), "age")


def test_scores_come_with_true_sizes_and_are_written_once(study):
    state, model, path = State.load(study.layout), study.model(), study.layout.scores
    path.unlink(missing_ok=True)
    write_scores(state)
    for row, scores in zip(read_table(path), model.scores, strict=True):
        mesh = study.mesh(row["subject"])
        found = [float(row[name]) for name in ("volume_mm3", "area_mm2", "mode_2_sd")]
        assert found == pytest.approx([mesh.volume_mm3, mesh.area_mm2, scores[1]], abs=1e-3)
    written = path.stat().st_ino
    write_scores(state)
    assert path.stat().st_ino == written


def test_results_replace_earlier_ones_and_no_file_of_the_users(study, tmp_path):
    cohort = table(tmp_path, "id,age\ns0,20\ns1,31\ns2,38\ns3,47\ns4,60\n")
    question = "stats", study.layout.folder, "--effect", "age", "--table", cohort, "--out", tmp_path
    (mine := tmp_path / "summary.csv").write_text("mine")
    assert run(*question).returncode == 2 and mine.read_text() == "mine"
    mine.unlink()
    assert [run(*question).returncode for _ in range(2)] == [0, 0]


def test_python_may_give_numbers_as_cells_and_one_covariate_as_a_name(study):
    cells = {f"s{k}": {"age": 20.5 + k * k, "dose": k**3} for k in range(5)}
    effect = shape_effect(study.model(), cells, "age", "dose")
    assert [covariate.name for covariate in effect.covariates] == ["dose"]
    cells["s2"]["age"] = None
    assert shape_effect(study.model(), cells, "age").left_out == {"s2": "no age"}
