"""Set up .venv on first use, then open the window or run the checks.

python run.py [FILE...]    open the window
python run.py test [ARGS]  run ruff, mypy, the import contract and pytest (given ARGS)
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def set_up(requirement: str) -> None:
    """Install the project, unless this very list of dependencies is installed already."""
    listed = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(listed + f"{ROOT}{requirement}".encode()).hexdigest()
    stamp = VENV / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print("Setting up .venv. This takes a few minutes the first time.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True)
    # The build's own numba is not bound by the constraints, so the kernels are compiled after it.
    os.environ["HATCH_BUILD_NO_HOOKS"] = "1"
    check(PYTHON, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", requirement)
    check(PYTHON, "-m", "caseway.kernels")
    stamp.touch()


def check(*command: str) -> None:
    status = subprocess.call(command, cwd=ROOT)
    if status:
        sys.exit(status)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Caseway needs Python 3.11 or newer.")
    if arguments[:1] != ["test"]:
        set_up(".")
        return subprocess.call([PYTHON, "-m", "caseway_desktop", *arguments])
    set_up(".[test]")
    check(PYTHON, "-m", "ruff", "check", ".")
    check(PYTHON, "-m", "ruff", "format", "--check", ".")
    check(PYTHON, "-m", "mypy")
    check(str(PROGRAMS / "lint-imports"))
    check(PYTHON, "-m", "pytest", *(arguments[1:] or ["-q", "-n", "2"]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
