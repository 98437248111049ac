"""A window that hosts Slicer scripted modules on slicer-core and PySide6, without Slicer."""

from pathlib import Path

from ssmkit.errors import InputError

MODULE_NAMES = ("SSMBuilder", "ParticleNBPRegistration")


def module_folders() -> list[Path]:
    """The extension's modules, which lie beside the package in a checkout and once installed."""
    root = Path(__file__).resolve().parents[2]
    return [root / name for name in MODULE_NAMES if (root / name / f"{name}.py").is_file()]


def run(study: Path | None) -> int:
    """Show SSMBuilder, with `study` open if one is given, until the user quits."""
    try:
        from ssmkit.viewer.application import Application
    except ModuleNotFoundError as error:
        raise InputError(
            f"The viewer needs the package {error.name}, which is not installed. "
            "In ssmkit's folder, run: pip install '.[viewer]'"
        ) from error

    app = Application()
    modules = {folder.name: app.moduleManager().load(folder) for folder in module_folders()}
    builder = modules.get("SSMBuilder")
    app.window.show()
    if builder is not None:
        app.window.moduleSelector().selectModule(builder.name)
        if study is not None:
            app.processEvents()  # the views need their sizes before a scan is fitted to them
            builder.widgetRepresentation().self().openStudy(str(study))
    return int(app.exec())
