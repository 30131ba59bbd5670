#!/usr/bin/env bash
# wine.sh FOLDER PROGRAM [ARGUMENT...] runs a Windows program in what wine-setup.sh made.
set -euo pipefail
folder=$(realpath "$1") && shift
export WINEPREFIX=$folder/prefix WINEDEBUG=${WINEDEBUG:--all}
# Wine's C runtime lacks functions that NumPy needs, so a ucrtbase.dll beside the program goes first.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="
# The OpenMP library in PyTorch would ask about processor groups, which wine does not implement.
export KMP_AFFINITY=disabled
# Only the build may see conda's libraries: an installed program has to bring its own.
if [[ $1 == */python.exe ]]; then export WINEPATH=Z:$folder/python/Library/bin; fi
# Python under wine cannot start unless its streams are pipes.
true | wine "$@" 2>&1 | cat
