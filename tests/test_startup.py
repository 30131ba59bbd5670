import subprocess
import sys

from tests.formats.small_tables import CLEAN

PROGRAM = """
import sys
import caseway
from caseway.cli import main

assert main() == 0 and "pandas" not in sys.modules
assert caseway.read(sys.argv[2]).to_pandas()["cost"].sum() == 1247.25
"""


def test_a_command_does_without_pandas_until_it_is_needed(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(CLEAN, "utf-8")
    subprocess.run([sys.executable, "-c", PROGRAM, "info", path], check=True)
