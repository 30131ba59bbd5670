"""Check that the wheel, and `pip install` from this repository's git URL, each run the main job.

Both take what is committed, and run in a fresh environment outside the checkout.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from product import ROOT

_ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
    "QT_QPA_PLATFORM": "offscreen",
}
_CASES = 200


def _run(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, env=_ENVIRONMENT, text=True)


def _try(folder: Path, requirement: str | Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    install = ("-m", "pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt")
    _run(folder, programs / "python", *install, requirement)
    caseway = programs / "caseway"
    _run(folder, caseway, "sample-log", "--cases", str(_CASES), "-o", "real.csv")
    _run(folder, caseway, "generate", "real.csv", "-o", "synthetic.xes")
    cases = json.loads(_run(folder, caseway, "info", "synthetic.xes", "--json"))["cases"]
    if cases != _CASES:
        sys.exit(f"The command line made {cases} cases instead of {_CASES}.")
    print(f"{requirement}: the command line works", flush=True)
    check = [programs / "caseway-desktop", "--self-check"]
    subprocess.run(check, cwd=folder, env=_ENVIRONMENT, check=True)


def main() -> None:
    url = f"git+{ROOT.as_uri()}@{_run(ROOT, 'git', 'rev-parse', 'HEAD').strip()}"
    with tempfile.TemporaryDirectory() as name:
        _run(Path(name), sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", url)
        _try(Path(name), next(Path(name).glob("*.whl")))
    with tempfile.TemporaryDirectory() as name:
        _try(Path(name), url)


if __name__ == "__main__":
    main()
