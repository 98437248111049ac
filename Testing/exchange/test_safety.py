import errno
import json
import sys

import pytest

from cohorts import run
from ssmkit import CancelledError, InputError, Monitor, Study
from ssmkit.exchange import to_labels
from ssmkit.exchange.exporting import export
from ssmkit.exchange.formats import Format
from ssmkit.study.lock import locked


class Watcher(Monitor):
    def __init__(self, cancel_at=2.0):
        self.fractions, self.lines, self.cancel_at = [], [], cancel_at

    def progress(self, progress):
        self.fractions.append(progress.fraction)

    def message(self, text):
        self.lines.append(text)

    def cancelled(self):
        return self.fractions[-1] >= self.cancel_at


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.mark.parametrize("format", Format)
def test_no_export_names_a_patient_or_a_scan(sided, tmp_path, format):
    before, watcher = contents(sided.layout.folder), Watcher()
    export(sided, format, tmp_path, monitor=watcher)
    written = repr(contents(tmp_path)) + repr(watcher.lines)
    assert "SECRET" not in written and sided.layout.folder.parent.name not in written
    assert watcher.fractions == sorted(watcher.fractions) and watcher.fractions[-1] == 1
    assert contents(sided.layout.folder) == before


def test_an_exclusion_makes_the_study_stale_and_then_takes_the_old_files_away(copy, tmp_path):
    out, watcher = tmp_path / "out", Watcher()
    export(copy, "markups", out)
    (out / "landmarks/notes.txt").write_text("mine")
    before = contents(out)
    copy.set_review("léft", "exclude")
    with pytest.raises(InputError, match=r"out of date.*ssmkit build"):
        export(copy, "markups", out)
    assert contents(out) == before
    copy.build(jobs=1)
    assert export(copy, "markups", out, monitor=watcher).left_out == {"léft": "excluded"}
    assert "Not exported: léft (excluded)." in watcher.lines
    after = contents(out)
    assert before.keys() - after.keys() == {
        "landmarks/léft.mrk.json",
        "own_side",
        "own_side/léft.mrk.json",
    }
    assert after["landmarks/notes.txt"] == b"mine"
    assert after["landmarks/a.mrk.json"] == before["landmarks/a.mrk.json"]


def test_an_unfinished_or_busy_study_is_refused(sided, tmp_path):
    with pytest.raises(InputError, match="not been built"):
        export(Study.create(tmp_path / "new", sided.subjects), "csv", tmp_path / "out")
    with locked(sided.layout), pytest.raises(InputError, match="Another program"):
        export(sided, "csv", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_persons_file_is_never_replaced(sided, tmp_path):
    (tmp_path / "a.nrrd").write_text("mine")
    with pytest.raises(InputError, match=r"a\.nrrd is already there"):
        export(sided, "labels", tmp_path)
    assert contents(tmp_path) == {"a.nrrd": b"mine"}
    (tmp_path / "a.nrrd").unlink()
    export(sided, "labels", tmp_path)
    (tmp_path / "a.nrrd").write_text("corrected")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="was changed after"):
        export(sided, "labels", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["", "meshes", "template/new", "qa.csv", "model.npz"])
def test_the_studys_own_files_are_safe(sided, name):
    before = contents(sided.layout.folder)
    with pytest.raises(InputError):
        export(sided, "csv", sided.layout.folder / name)
    assert contents(sided.layout.folder) == before


def test_another_formats_or_studys_export_is_kept(sided, tmp_path):
    export(sided, "csv", tmp_path)
    with pytest.raises(InputError, match="export of the format csv"):
        export(sided, "salt", tmp_path)
    record = tmp_path / ".ssmkit-export"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"subjects": ["other"]}))
    with pytest.raises(InputError, match="another study"):
        export(sided, "csv", tmp_path)


def test_named_files_share_a_folder_and_can_be_written_again(sided, tmp_path):
    for format, name in [("csv", "one.csv"), ("salt", "two.csv"), ("shapeworks", "3.swproj")] * 2:
        assert export(sided, format, tmp_path / name).path == tmp_path / name
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        *("one.csv", "two.csv", "3.swproj", "one_files", "two_files", "3_files")
    }


def test_cancelling_or_a_full_disk_leaves_the_last_export_whole(sided, tmp_path, monkeypatch):
    def fail(image, path):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left")

    export(sided, "labels", tmp_path)
    before = contents(tmp_path)
    with pytest.raises(CancelledError):
        export(sided, "labels", tmp_path, monitor=Watcher(cancel_at=0.5))
    monkeypatch.setattr(to_labels, "write_image", fail)
    with pytest.raises(OSError, match="No space"):
        export(sided, "labels", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("format", "options", "sentence"),
    [
        ("stl", {}, "one of shapeworks"),
        ("markups", {"points": -1}, "at least 4"),
        ("salt", {"points": 50}, "take a number of points"),
        ("labels", {"columns": ["group"]}, "no place for columns"),
        ("csv", {"columns": ["sex"]}, 'no column "sex". Its columns: Group'),
        ("csv", {"columns": ["report"]}, "holds paths"),
    ],
)
def test_mistakes_get_a_sentence(sided, tmp_path, format, options, sentence):
    with pytest.raises(InputError, match=sentence):
        export(sided, format, tmp_path, **options)


def test_without_h5py_statismo_says_what_to_install(sided, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py"):
        export(sided, "statismo", tmp_path / "model.h5")
    assert not contents(tmp_path)


def test_the_command_exits_3_and_names_a_subject_whose_scan_is_gone(copy, tmp_path):
    sources = copy.layout.sources
    sources.write_text(sources.read_text().replace("SECRET_2", "SECRET_gone"))
    result = run("export", copy.layout.folder, "--format", "labels", "--out", tmp_path / "out")
    assert result.returncode == 3
    assert "Not exported: a (its scan" in result.stdout
    assert len(list(tmp_path.glob("out/*.nrrd"))) == 4
