#!/usr/bin/env bash
# Puts a Windows Python with Caseway's dependencies in FOLDER/python, and a wine prefix beside it.
# Needs micromamba, uv and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
mkdir -p "$1" && cd "$1"
export WINEPREFIX=$PWD/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="

for part in "python python=3.11" "icu icu"; do
  read -r folder package <<<"$part"
  [ -d "$folder" ] || micromamba create -qy -p "$PWD/$folder" --platform win-64 -c conda-forge "$package"
done
# Windows cannot tell this from Lib.
rm -rf python/lib

uv pip install -q --target python/Lib/site-packages --python-version 3.11 \
  --python-platform x86_64-pc-windows-msvc -c "$root/constraints.txt" \
  -r "$root/packaging/requirements.txt" --reinstall-package caseway "$root"

if [ ! -d prefix ]; then
  wine wineboot --init
  wine winecfg -v win10
fi

# Qt uses the ICU that is part of Windows. Wine has none, so forward its calls to conda-forge's.
system=prefix/drive_c/windows/system32
cp icu/Library/bin/icu{uc,dt}[0-9]*.dll "$system"
real=$(basename icu/Library/bin/icuuc[0-9]*.dll .dll)
{
  echo EXPORTS
  x86_64-w64-mingw32-objdump -p python/Lib/site-packages/PySide6/Qt6Core.dll |
    grep -oiE '\bucnv_\w+' | sort -u | sed -E "s/.*/& = $real.&_${real#icuuc}/"
} >icuuc.def
x86_64-w64-mingw32-ld -shared -e 0 -o "$system/icuuc.dll" icuuc.def

# Rust libraries take their random numbers from a part of Windows that wine 8 lacks.
printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
x86_64-w64-mingw32-ld -shared -e 0 -o "$system/bcryptprimitives.dll" random.def
