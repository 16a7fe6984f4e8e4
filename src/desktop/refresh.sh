#!/bin/sh
# refresh.sh MIME_FOLDER [QUERY_PROGRAM CACHE SYSTEM_LOADERS OWN_LOADERS]
# Rebuilds the desktop's lists of file types and of gdk-pixbuf's loaders, or removes one that only
# svdimg had a use for.
set -eu

is_empty() { [ -z "$(ls -A "$1")" ]; }

if [ -d "$1/packages" ] && command -v update-mime-database >/dev/null; then
    # Naming the folder keeps it from warning that nobody looks there.
    XDG_DATA_DIRS=$(dirname "$1") update-mime-database "$1"
    if is_empty "$1/packages"; then
        (cd "$1" && rm -f XMLnamespaces aliases generic-icons globs globs2 icons magic mime.cache \
            subclasses treemagic types version)
    fi
fi

[ $# -gt 1 ] && [ -d "$5" ] || exit 0
if [ "$3" = "$5.cache" ] && is_empty "$5"; then
    rm -f "$3"
elif [ -w "$(dirname "$3")" ]; then
    find "$4" "$5" -name '*.so' -print0 | sort -zu |
        GDK_PIXBUF_MODULE_FILE=$3 xargs -0 "$2" --update-cache
else
    echo "$3 is not yours to write, so viewers won't find the loader. See docs/desktop.md."
fi
