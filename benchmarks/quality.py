"""How well the risk finds planted bad scans, and ranks the good ones by their true error.

python benchmarks/quality.py [COHORT ...] [--first N] [--seed N]
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from build import COHORTS, SHARED, cohort, scores
from planted import planted
from scipy.stats import spearmanr

import ssmkit


def measure(name: str, options: argparse.Namespace, folder: Path) -> None:
    labels, given = cohort(name, options.first, folder / "scans")
    bad = dict(planted(sorted((folder / "scans").iterdir()), SHARED / "data", options.seed))
    for subject, image in bad.items():
        ssmkit.write_image(image, folder / "scans" / f"{subject}.nrrd")
    study = ssmkit.Study.create(folder / "study", folder / "scans")
    model = study.build(labels={s: labels / f"{s}.nii.gz" for s in given}, jobs=options.jobs)
    risks = {verdict.subject: verdict.risk for verdict in study.verdicts()}
    good = risks.keys() - bad.keys()
    rows = map(str.split, scores(study.layout.folder / "meshes", labels, [*given, *bad])[:-2])
    correlation = spearmanr([(risks[row[0]], float(row[2])) for row in rows]).statistic
    in_mean = json.loads(study.layout.state.read_text())["records"]["mean"]["members"]
    print(name)
    print(f"  planted: {', '.join(f'{subject} {risks[subject]:.2f}' for subject in bad)}")
    print(f"  of those, {len(bad.keys() & in_mean)} in the mean image and", end=" ")
    print(f"{len(bad.keys() & model.subjects)} in the model")
    print(f"  good: highest risk {max(risks[subject] for subject in good):.2f},", end=" ")
    print(f"{len(good - set(model.subjects))} of {len(good)} held back")
    print(
        f"  rank correlation of risk with error, good subjects alone: {correlation:.2f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=COHORTS)
    parser.add_argument("--first", type=int, default=0, help="hippocampi to pass over")
    parser.add_argument("--seed", type=int, default=0, help="chooses the scans that are spoilt")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for name in options.cohorts:
        with TemporaryDirectory() as folder:
            measure(name, options, Path(folder))


if __name__ == "__main__":
    main()
