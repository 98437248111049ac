"""Sets up a private environment in .venv, then runs ssmkit or its checks there.

python run.py demo        or any other ssmkit command
python run.py test        the tests; further arguments go to pytest
python run.py lint        ruff, mypy and import-linter
"""

import hashlib
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = Path(sysconfig.get_path("scripts", "venv", {"base": str(ENVIRONMENT)}))
EXTRAS = {"view": "[viewer]", "test": "[viewer,cluster,test]", "lint": "[viewer,cluster,test,lint]"}
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extras: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return
    print("Installing into .venv. This is done once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(SCRIPTS / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    if subprocess.call([*pip, "install", "--editable", f"{ROOT}{extras}"]):
        sys.exit("The installation failed; pip says why above.")
    stamp.touch()


def main(command: str = "--help", *arguments: str) -> int:
    install(EXTRAS.get(command, ""))
    if command == "lint":
        return max(subprocess.call([SCRIPTS / name, *rest], cwd=ROOT) for name, *rest in LINTERS)
    if command == "test":
        return subprocess.call([SCRIPTS / "pytest", *arguments], cwd=ROOT)
    return subprocess.call([SCRIPTS / "ssmkit", command, *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
