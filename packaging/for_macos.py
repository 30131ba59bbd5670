"""Caseway.app in a disk image, beside a link to Applications."""

import platform
import subprocess
import tempfile
from pathlib import Path


def pack(frozen: Path, stem: Path, cuda: bool) -> list[Path]:
    image = Path(f"{stem}-macos-{platform.machine()}.dmg")
    with tempfile.TemporaryDirectory(dir=frozen) as folder:
        # Unlike a plain copy, ditto keeps the links and the signature.
        subprocess.run(["ditto", frozen / "Caseway.app", Path(folder, "Caseway.app")], check=True)
        Path(folder, "Applications").symlink_to("/Applications")
        options = ["-volname", "Caseway", "-srcfolder", folder, "-format", "ULMO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    return [image]
