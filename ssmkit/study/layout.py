"""Where everything lies in a study folder."""

from pathlib import Path


class Layout:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.state = self.folder / "study.json"
        self.sources = self.folder / "sources.json"
        self.lock = self.folder / ".lock"
        self.reviews_lock = self.folder / ".reviews.lock"
        self.template = self.folder / "template"
        self.mean = self.template / "mean.nrrd"
        self.segmentation = self.template / "segmentation.nrrd"
        self.shares = self.template / "shares.nrrd"
        self.surface = self.template / "surface.vtp"
        self.earlier = self.template / "earlier"
        self.model = self.folder / "model.npz"
        self.qa = self.folder / "qa.csv"
        self.scores = self.folder / "scores.csv"
        self.report = self.folder / "report.html"
        self.reviews = self.folder / "reviews.json"
        self.doubts = self.folder / "quality" / "doubts.npy"

    def transform(self, subject: str) -> Path:
        return self.folder / "transforms" / f"{subject}.h5"

    def warped(self, subject: str) -> Path:
        return self.folder / "warped" / f"{subject}.vtp"

    def signs(self, subject: str) -> Path:
        return self.folder / "quality" / "subjects" / f"{subject}.npy"

    def errors(self, subject: str) -> Path:
        return self.folder / "quality" / "errors" / f"{subject}.npy"

    def mesh(self, subject: str) -> Path:
        return self.folder / "meshes" / f"{subject}.vtp"
