"""Where an export goes. It replaces the files of an earlier export, and touches no others."""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ssmkit.errors import InputError
from ssmkit.exchange.formats import MAIN_FILES, Format
from ssmkit.io.files import fingerprint, write_bytes
from ssmkit.study.imported import FOLDER as IMPORTED
from ssmkit.study.layout import Layout

RECORD = ".ssmkit-export"
FILE_ENDINGS = (".h5", ".hdf5", ".csv", ".swproj", ".json", ".nrrd", ".nii", ".gz", ".xlsx")


@dataclass(frozen=True)
class Destination:
    """Names are relative to `folder`. All but the `main` file's begin with `prefix`.

    The hidden file `record` lists what an export wrote, with fingerprints, so that the next can
    tell those files from a person's own, and from ones that a person has edited since.
    """

    format: Format
    folder: Path
    main: str
    prefix: str
    record: Path

    @classmethod
    def at(cls, out: Path | str, format: Format, study: Layout) -> Self:
        """`out` is a folder, or the name of the format's main file."""
        out, main = Path(out).expanduser().resolve(), MAIN_FILES.get(format, "")
        kinds = (study.mesh, study.warped, study.transform)
        own = [study.template, study.doubts.parent, study.folder / IMPORTED]
        if out == study.folder or any(
            map(out.is_relative_to, own + [k("x").parent for k in kinds])
        ):
            raise InputError(
                f"{out} belongs to the study. Choose a new folder, such as "
                f"{study.folder / 'exports' / format}."
            )
        ending = out.suffix.lower()
        if out.is_dir() or not (ending in FILE_ENDINGS or out.exists()):
            return cls(format, out, main, "", out / RECORD)
        if not main or ending.replace("hdf5", "h5") != Path(main).suffix:
            wanted = f"a folder, or a {Path(main).suffix} file" if main else "a folder"
            raise InputError(f"For the format {format}, name {wanted}, not {out.name}.")
        record = out.with_name(f".{out.name}{RECORD}")
        return cls(format, out.parent, out.name, f"{out.stem}_files/", record)

    @contextmanager
    def replacing(self, names: Collection[str], subjects: Collection[str]) -> Iterator[Path]:
        """A folder to write `names` in. They take their places if the block ends well."""
        earlier = self._earlier(subjects)
        self._require_ours([*earlier, *names], earlier)
        staging = self.record.with_name(f"{self.record.name}-unfinished")
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            yield staging
            self._require_ours([*earlier, *names], earlier)
            made = {name: [fingerprint(staging / name)] for name in names}
            # Killed from here on, it leaves a record of both sets, and files of only one.
            both = {name: earlier.get(name, []) + made.get(name, []) for name in earlier | made}
            self._remember(both, subjects)
            for name in reversed(earlier):
                self._remove(name)
            for name in names:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(self.folder / name)
            self._remember(made, subjects)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _earlier(self, subjects: Collection[str]) -> dict[str, list[str]]:
        """The fingerprints of the last export's files that are still there."""
        if not self.record.exists():
            return {}
        try:
            record = json.loads(self.record.read_bytes())
            format, known = record["format"], set(record["subjects"])
            files = {
                name: list(prints)
                for name, prints in record["files"].items()
                if (path := (self.folder / name).resolve()).is_file()
                and path.is_relative_to(self.folder)
            }
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{self.record} is damaged. Export to a new folder.") from None
        if files and (format != self.format or known.isdisjoint(subjects)):
            other = "another study" if format == self.format else f"the format {format}"
            raise InputError(f"{self.folder} holds an export of {other}. Choose another folder.")
        return files

    def _require_ours(self, names: list[str], earlier: dict[str, list[str]]) -> None:
        ours = {name.casefold(): prints for name, prints in earlier.items()}
        for name in dict.fromkeys(names):
            path, prints = self.folder / name, ours.get(name.casefold(), [])
            if blocking := next((p for p in path.parents if p.is_file()), None):
                raise InputError(f"{blocking} is a file, not a folder. Choose another folder.")
            if path.is_symlink() or (
                path.exists() and not (prints and fingerprint(path) in prints)
            ):
                fault = "was changed after it was exported" if prints else "is already there"
                raise InputError(
                    f"{path} {fault}, so nothing was exported. Move it away, or export to a new "
                    "place."
                )

    def _remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # only an empty folder goes
            for parent in Path(name).parents[:-1]:
                (self.folder / parent).rmdir()

    def _remember(self, files: dict[str, list[str]], subjects: Collection[str]) -> None:
        record = {"format": self.format, "subjects": sorted(subjects), "files": files}
        write_bytes(json.dumps(record, indent=1).encode(), self.record)
