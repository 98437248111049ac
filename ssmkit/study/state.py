"""What a study remembers: study.json, and sources.json, the only file that holds paths."""

import json
import os
import unicodedata
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ssmkit.errors import InputError
from ssmkit.io.files import digest, require_known_version, write_bytes
from ssmkit.io.images import content_hash, files_of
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
    `former` subjects have left, and get their boxes and columns back if they return.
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
    former: list[Subject] = field(default_factory=list)
    tables: dict[str, Path] = field(default_factory=dict)

    @classmethod
    def load(cls, layout: Layout) -> Self:
        if not layout.state.is_file():
            raise InputError(f"{layout.folder} is not a study yet. Start it with --images.")
        try:
            data = json.loads(layout.state.read_bytes())
            require_known_version(layout.state, data["format_version"], FORMAT_VERSION)
            # A study may be handed on without this file, as the paths can name patients.
            sources = json.loads(layout.sources.read_bytes()) if layout.sources.exists() else {}
            paths = _located(sources, layout.folder)
            subjects, former = (
                [
                    Subject(
                        path=paths.get(f"scan/{e['id']}", layout.folder / "absent" / e["id"]), **e
                    )
                    for e in entries
                ]
                for entries in (data["subjects"], data.get("former", []))
            )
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
                former,
                {name: path for name, path in paths.items() if name.startswith("table/")},
            )
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"A .json file in {layout.folder} is damaged. Restore it from a copy."
            ) from None

    def save(self) -> None:
        paths = {f"scan/{subject.id}": subject.path for subject in self.subjects} | self.outline
        paths |= {f"reference/{name}": path for name, path in self.references.items()} | self.tables
        _write(
            {name: _places(path, self.layout.folder) for name, path in paths.items()},
            self.layout.sources,
        )
        data = {
            "format_version": FORMAT_VERSION,
            "settings": asdict(self.settings),
            "subjects": list(map(_entry, self.subjects)),
            "former": list(map(_entry, self.former)),
            "outline": list(self.outline),
            "hashes": self.hashes,
            "records": self.records,
            "results": self.results,
        }
        _write(data, self.layout.state)

    def set_subjects(self, subjects: list[Subject]) -> None:
        staying = {subject.id for subject in subjects}
        self.former = [s for s in (*self.former, *self.subjects) if s.id not in staying]
        self.subjects = subjects

    def subject(self, name: str) -> Subject:
        typed = unicodedata.normalize(
            "NFC", name
        )  # macOS stores accents otherwise than they are typed
        found = next(
            (s for s in self.subjects if unicodedata.normalize("NFC", s.id) == typed), None
        )
        if found is None:
            examples = ", ".join(subject.id for subject in self.subjects[:3])
            raise InputError(f'The study has no subject "{name}". Its ids begin: {examples}.')
        return found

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
                self.hashes[name] = [content_hash(path), stamp]
        return str(self.hashes[name][0]) if name in self.hashes else None


def _places(path: Path, folder: Path) -> list[str]:
    """Where to look for a file, so that a study can move with its scans or without them."""
    places = [path.as_posix()]
    with suppress(ValueError):  # on another Windows drive, there is no relative path
        places.append(Path(os.path.relpath(path, folder)).as_posix())
    return places[1:] if path.is_relative_to(folder) else places


def _located(sources: dict[str, list[str]], folder: Path) -> dict[str, Path]:
    """A study that was copied with its scans uses the copies, even while the originals remain."""
    choices = {name: [folder / place for place in places] for name, places in sources.items()}
    both = [paths for paths in choices.values() if all(path.exists() for path in paths)]
    # Namesakes that merely lie in the same place beside the study's new home have other sizes.
    are_copies = sum(paths[0].stat().st_size == paths[-1].stat().st_size for paths in both[:20])
    order = -1 if 2 * are_copies >= len(both[:20]) else 1
    return {
        name: next((p.parent.resolve() / p.name for p in paths[::order] if p.exists()), paths[0])
        for name, paths in choices.items()
    }


def _entry(subject: Subject) -> dict[str, Any]:
    return {name: value for name, value in asdict(subject).items() if name != "path"}


def _write(data: dict[str, Any], path: Path) -> None:
    write_bytes(json.dumps(data, indent=1).encode(), path)
