"""What the File menu does."""

from contextlib import chdir
from pathlib import Path

import slicer

from ssmkit.viewer.pythonqt import qt

VOLUMES = "Scans (*.nrrd *.nhdr *.nii *.nii.gz *.mha *.mhd);;All files (*)"
SCENES = "Slicer scenes (*.mrb)"


def add_volume() -> None:
    path = _chosen_file("Add a volume", VOLUMES)
    if path is None:
        return
    name = Path(path.name.removesuffix(".gz")).stem
    with slicer.util.WaitCursor():
        volume = slicer.modules.volumes.logic().AddArchetypeVolume(str(path), name)
    if volume is None:
        slicer.util.errorDisplay(
            f"{path} could not be read as a scan. Choose a NRRD, NIfTI or MetaImage file."
        )
        return
    slicer.util.setSliceViewerLayers(background=volume)
    slicer.util.resetSliceViews()


def open_scene() -> None:
    path = _chosen_file("Open a scene", SCENES)
    if path is None:
        return
    # A bundle that cannot be unzipped leaves the process in a folder that is then deleted.
    with slicer.util.WaitCursor(), chdir(Path.cwd()):
        opened = slicer.mrmlScene.ReadFromMRB(str(path), True)
    if not opened:
        slicer.util.errorDisplay(
            f"{path} could not be opened. Choose a .mrb file saved by this viewer or by Slicer."
        )


def save_scene() -> None:
    path = _chosen_file("Save the scene", SCENES, saving=True)
    if path is None:
        return
    with slicer.util.WaitCursor():
        saved = slicer.mrmlScene.WriteToMRB(str(path))
    if saved:
        slicer.util.showStatusMessage(f"Saved {path}", 5000)
    else:
        slicer.util.errorDisplay(
            f"{path} could not be written. Choose a folder that you may write to and that has room."
        )


def close_scene() -> None:
    slicer.mrmlScene.Clear(False)


def _chosen_file(title: str, kinds: str, saving: bool = False) -> Path | None:
    dialog = qt.QFileDialog(slicer.util.mainWindow(), title, "", kinds)
    if saving:
        dialog.setAcceptMode(qt.QFileDialog.AcceptSave)
        dialog.setDefaultSuffix("mrb")
    else:
        dialog.setFileMode(qt.QFileDialog.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec_() else None
    dialog.deleteLater()
    return path
