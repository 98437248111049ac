"""What a study remembers: study.json, and sources.json, the only file that holds paths."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ssmkit.errors import InputError
from ssmkit.io.files import digest, fingerprint, require_known_version, write_bytes
from ssmkit.io.images import files_of
from ssmkit.study.layout import Layout
from ssmkit.study.reviews import Decision, Pin, Review, read_reviews
from ssmkit.study.settings import Settings
from ssmkit.study.subject import Subject

FORMAT_VERSION = 1


@dataclass
class State:
    """`records` and `results` (by subject) say from what each file was made.

    `outline` names the files that the segmentation comes from: "segmentation", or "label/<id>" for
    each labelled subject, or "earlier" for the outline of an earlier mean image.
    `references` are true labels, by subject. `reviews` are as they were when this was loaded.
    """

    layout: Layout
    settings: Settings = field(default_factory=Settings)
    subjects: list[Subject] = field(default_factory=list)
    outline: dict[str, Path] = field(default_factory=dict)
    hashes: dict[str, list[Any]] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    references: dict[str, Path] = field(default_factory=dict)
    reviews: dict[str, Review] = field(default_factory=dict)

    @classmethod
    def load(cls, layout: Layout) -> Self:
        if not layout.state.is_file():
            raise InputError(f"{layout.folder} is not a study yet. Start it with --images.")
        try:
            data = json.loads(layout.state.read_bytes())
            require_known_version(layout.state, data["format_version"], FORMAT_VERSION)
            # A study may be handed on without this file, as the paths can name patients.
            sources = json.loads(layout.sources.read_bytes()) if layout.sources.exists() else {}
            paths = {name: _located(places, layout.folder) for name, places in sources.items()}
            subjects = [
                Subject(
                    entry["id"],
                    paths.get(f"scan/{entry['id']}", layout.folder / entry["id"]),
                    entry["box"] and tuple(entry["box"]),
                    entry["mirrored"],
                    entry["columns"],
                    entry.get("point") and tuple(entry["point"]),
                )
                for entry in data["subjects"]
            ]
            outline = {name: paths[name] for name in data["outline"] if name in paths}
            references = {s.id: paths[n] for s in subjects if (n := f"reference/{s.id}") in paths}
            return cls(
                layout,
                Settings(**data["settings"]),
                subjects,
                outline,
                data["hashes"],
                data["records"],
                data["results"],
                references,
                read_reviews(layout),
            )
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"A .json file in {layout.folder} is damaged. Restore it from a copy."
            ) from None

    def save(self) -> None:
        paths = {f"scan/{subject.id}": subject.path for subject in self.subjects} | self.outline
        paths |= {f"reference/{name}": path for name, path in self.references.items()}
        _write(
            {name: _places(path, self.layout.folder) for name, path in paths.items()},
            self.layout.sources,
        )
        subjects = [
            {
                "id": s.id,
                "box": s.box,
                "point": s.point,
                "mirrored": s.mirrored,
                "columns": dict(s.columns),
            }
            for s in self.subjects
        ]
        data = {
            "format_version": FORMAT_VERSION,
            "settings": asdict(self.settings),
            "subjects": subjects,
            "outline": list(self.outline),
            "hashes": self.hashes,
            "records": self.records,
            "results": self.results,
        }
        _write(data, self.layout.state)

    def subject(self, name: str) -> Subject:
        found = next((subject for subject in self.subjects if subject.id == name), None)
        if found is None:
            examples = ", ".join(subject.id for subject in self.subjects[:3])
            raise InputError(f'The study has no subject "{name}". Its ids begin: {examples}.')
        return found

    @property
    def used_ids(self) -> set[str]:
        """Past ones too, whose reviews must not pass to a newcomer."""
        return {name.partition("/")[2] for name in self.hashes} | self.reviews.keys()

    @property
    def segments(self) -> list[str]:
        """The names or label values that were chosen from the outline's files; none means all."""
        return list(self.records.get("segments", []))

    def scan_hash(self, subject: Subject) -> str | None:
        return self.hash_of(f"scan/{subject.id}", subject.path)

    def decision(self, subject: Subject) -> Decision:
        """An acceptance does not pass to another scan under the same id."""
        review = self.reviews.get(subject.id, Review())
        lapsed = review.decision is Decision.ACCEPT and review.decided_on_scan != self.scan_hash(
            subject
        )
        return Decision.NONE if lapsed else review.decision

    def pins(self, subject: Subject) -> tuple[Pin, ...]:
        review = self.reviews.get(subject.id, Review())
        return (
            review.pins if review.pins and review.pinned_on_scan == self.scan_hash(subject) else ()
        )

    def hash_of(self, name: str, path: Path) -> str | None:
        """A file's fingerprint, read again only if the file was touched.

        An input that has gone keeps its last one: what was made from it is no less true.
        """
        with suppress(OSError):
            files = files_of(path)
            stamp = digest(
                [(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in map(Path.stat, files)]
            )
            if self.hashes.get(name, [])[1:] != [stamp]:
                parts = sorted(map(fingerprint, files))
                self.hashes[name] = [parts[0] if len(parts) == 1 else digest(parts), stamp]
        return str(self.hashes[name][0]) if name in self.hashes else None


def _places(path: Path, folder: Path) -> list[str]:
    """Where to look for a file, so that a study can move with its scans or without them."""
    places = [path.as_posix()]
    with suppress(ValueError):  # on another Windows drive, there is no relative path
        places.append(Path(os.path.relpath(path, folder)).as_posix())
    return places[1:] if path.is_relative_to(folder) else places


def _located(places: list[str], folder: Path) -> Path:
    paths = [folder / place for place in places]
    return next((path.parent.resolve() / path.name for path in paths if path.exists()), paths[0])


def _write(data: dict[str, Any], path: Path) -> None:
    write_bytes(json.dumps(data, indent=1).encode(), path)
