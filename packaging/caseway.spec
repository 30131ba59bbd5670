"""One folder with two programs, `caseway` and `caseway-desktop`. Run it through build.py."""

import shutil
import sys
import uuid
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import icons
import kernel_cache
import notices
import product
import pruning

work = Path(workpath)
included = contents.distributions()
files = contents.files(included)
found = Analysis(
    [str(product.HERE / "launch.py")],
    hiddenimports=["kernel_cache", *contents.standard_modules(), *contents.qt_modules()],
    binaries=contents.binaries(files),
    excludes=list(pruning.MODULES),
)
binaries = pruning.pruned(found.binaries)
datas = [*pruning.pruned(found.datas), *contents.modules_and_data(files, work / "compiled")]

kernel_cache.build(work / "kernels")
datas += [(str(path.relative_to(work)), str(path), "DATA") for path in work.glob("kernels/*/*")]
(work / "build-id").write_text(uuid.uuid4().hex, encoding="ascii")
(work / product.NOTICES).write_text(notices.text(included, binaries), encoding="utf-8")
legal = [work / product.NOTICES, product.ROOT / "LICENSE"]

icon = icons.draw(work / f"caseway.{'icns' if sys.platform == 'darwin' else 'ico'}")
datas += [(path.name, str(path), "DATA") for path in (work / "build-id", Path(icon), *legal)]

modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        found.scripts,
        # As in an ordinary Python on Linux and macOS; else redirected output fails on Windows.
        [("X utf8", None, "OPTION")],
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        exclude_binaries=True,
        upx=False,
    )
    for name, console in (("caseway-desktop", False), ("caseway", True))
]
folder = COLLECT(*programs, pruning.stripped(binaries, work / "stripped"), datas, name="caseway", upx=False)
for path in legal:
    shutil.copy(path, folder.name)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Caseway.app",
        icon=icon,
        bundle_identifier="org.caseway.Caseway",
        version=product.VERSION,
        info_plist={
            "CFBundleExecutable": "caseway-desktop",
            # PyInstaller turns this on for a bundle that has a console program.
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": kind.title,
                    "CFBundleTypeExtensions": [kind.extension],
                    "CFBundleTypeRole": "Editor" if kind.ours else "Viewer",
                    "LSHandlerRank": "Owner" if kind.ours else "Alternate",
                }
                for kind in product.FILE_TYPES
            ],
        },
    )
