"""A .deb and a portable archive, with the same menu entry, icon and file types."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from product import FILE_TYPES, HERE, ICON, NOTICES, SUMMARY, VERSION

# Higher levels take several times as long, for a download that is small enough already.
_ZSTD_LEVEL = 9
_link_tree = partial(shutil.copytree, symlinks=True, copy_function=os.link)


def pack(frozen: Path, stem: Path, cuda: bool) -> list[Path]:
    os.umask(0o022)
    with tempfile.TemporaryDirectory(dir=frozen) as folder:
        return [
            _deb(frozen / "caseway", Path(folder, "deb"), stem, cuda),
            _portable(frozen / "caseway", Path(folder, stem.name), stem),
        ]


def _deb(program: Path, root: Path, stem: Path, cuda: bool) -> Path:
    _link_tree(program, root / "opt/caseway")
    _write_desktop_files(root / "usr/share")
    package, other = ("caseway-cuda", "caseway") if cuda else ("caseway", "caseway-cuda")
    links = {
        "bin/caseway": "caseway",
        "bin/caseway-desktop": "caseway-desktop",
        f"share/doc/{package}/copyright": "LICENSE",
        f"share/doc/{package}/{NOTICES}": NOTICES,
    }
    for link, target in links.items():
        (root / "usr" / link).parent.mkdir(parents=True, exist_ok=True)
        (root / "usr" / link).symlink_to(f"/opt/caseway/{target}")
    architecture = _output("dpkg", "--print-architecture").strip()
    control = {
        "Package": package,
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": "The Caseway project",
        "Section": "science",
        "Priority": "optional",
        "Installed-Size": _output("du", "-sk", "--apparent-size", root).split()[0],
        "Depends": ", ".join([*_system_packages(program, cuda), "fonts-dejavu-core"]),
        "Conflicts": other,
        "Replaces": other,
        "Description": SUMMARY,
    }
    _write(root / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in control.items()))
    path = Path(f"{stem}-linux-{architecture}.deb")
    options = ["--root-owner-group", "-Zzstd", f"-z{_ZSTD_LEVEL}"]
    subprocess.run(["dpkg-deb", *options, "--build", root, path], check=True)
    return path


def _portable(program: Path, root: Path, stem: Path) -> Path:
    _link_tree(program, root)
    _write_desktop_files(root / "share")
    shutil.copy(HERE / "menu-entry.sh", root)
    path = Path(f"{stem}-linux-{platform.machine()}.tar.zst")
    options = ["--owner=0", "--group=0", "-I", f"zstd -T0 -{_ZSTD_LEVEL}"]
    subprocess.run(["tar", *options, "-cf", path, "-C", root.parent, root.name], check=True)
    return path


def _system_packages(program: Path, cuda: bool) -> list[str]:
    """The Debian packages that hold the libraries which the program needs and does not bring."""
    libraries = [path for path in program.rglob("*.so*") if path.is_file()]
    listing = _output("objdump", "-p", program / "caseway", *libraries)
    missing = set(re.findall(r"NEEDED +(\S+)", listing)) - {path.name for path in libraries}
    command = ["dpkg", "--search", *sorted(f"*/{name}" for name in missing)]
    # CUDA's libraries also name NVIDIA's driver and optional cluster software.
    search = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=not cuda)
    # Only the usual folder counts: other packages keep private copies elsewhere.
    usual = r"^([^:\s]+)\S*: (?:/usr)?/lib/[^/]+-linux-gnu/[^/]+$"
    packages = set(re.findall(usual, search.stdout, re.MULTILINE)) - {"libc6"}
    packages = {name for name in packages if not re.search("cuda|nvidia", name)}
    return [f"libc6 (>= {platform.libc_ver()[1]})", *sorted(packages)]


def _write_desktop_files(share: Path) -> None:
    entry = {
        "Type": "Application",
        "Name": "Caseway",
        "GenericName": "Process mining",
        "Comment": SUMMARY,
        "Exec": "caseway-desktop %F",
        "Icon": "caseway",
        "Categories": "Science;DataVisualization;",
        "StartupWMClass": "Caseway",
        "MimeType": "".join(f"{kind.media_type};" for kind in FILE_TYPES),
    }
    lines = "".join(f"{key}={value}\n" for key, value in entry.items())
    _write(share / "applications/caseway.desktop", f"[Desktop Entry]\n{lines}")
    types = "".join(
        f'  <mime-type type="{kind.media_type}">\n'
        f"    <comment>{kind.title}</comment>\n"
        f'    <icon name="caseway"/>\n'
        f'    <glob pattern="*.{kind.extension}"/>\n'
        f"  </mime-type>\n"
        for kind in FILE_TYPES
    )
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    document = f'<?xml version="1.0"?>\n<mime-info xmlns="{namespace}">\n{types}</mime-info>\n'
    _write(share / "mime/packages/caseway.xml", document)
    _write(share / "icons/hicolor/scalable/apps/caseway.svg", ICON.read_text(encoding="utf-8"))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)
