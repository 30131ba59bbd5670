#!/bin/sh
# Adds this copy of Caseway to your menu and opens its file types with it. --remove undoes that.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=applications/caseway.desktop

for file in $entry mime/packages/caseway.xml icons/hicolor/scalable/apps/caseway.svg; do
  if [ "${1:-}" = --remove ]; then
    rm -f "$data/$file"
  else
    install -D -m 644 "$here/share/$file" "$data/$file"
  fi
done
if [ -f "$data/$entry" ]; then
  sed -i '/^Exec=/d' "$data/$entry"
  printf 'Exec="%s/caseway-desktop" %%F\n' "$here" >>"$data/$entry"
fi
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
