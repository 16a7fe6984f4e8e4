#!/bin/sh
# The system packages that svdimg needs, by their Debian names.
#
#     deps.sh check GROUP...      names the missing ones, and fails if there are any
#     deps.sh install GROUP...    installs them with apt
set -eu
: "${CC:=cc}" "${PKG_CONFIG:=pkg-config}" "${PYTHON:=python3}"

# A group, a package, and how to tell that its contents came from somewhere else.
TABLE='
build   gcc                     compiler
build   libc6-dev               header stdio.h
build   pkg-config              program pkg-config
build   libopenblas-dev         library openblas
build   liblapacke-dev          library lapacke
build   libjpeg-dev             library libjpeg
build   libdeflate-dev          library libdeflate
build   libisal-dev             library libisal
build   liblcms2-dev            library lcms2
build   libtiff-dev             library libtiff-4
build   libcsv-dev              header csv.h
static  gfortran                archive libgfortran.a
test    libcmocka-dev           library cmocka
test    python3                 module unittest
test    python3-numpy           module numpy
test    python3-tifffile        module tifffile
test    python3-pil             module PIL
blas    libopenblas0-pthread    openblas pthread
blas    libopenblas0-openmp     openblas openmp
blas    libopenblas0-serial     openblas serial
browser chromium                program chromium
browser chromium-sandbox        program chromium
browser chromium-driver         program chromedriver
browser python3-selenium        module selenium
browser firefox-esr             program firefox
browser npm                     program npm
web     emscripten              program emcc
web     nodejs                  program node
web     node-typescript         program tsc
desktop libgdk-pixbuf-2.0-dev   library gdk-pixbuf-2.0
desktop libgdk-pixbuf2.0-bin    program gdk-pixbuf-thumbnailer
desktop libglib2.0-bin          program gio
desktop shared-mime-info        program update-mime-database
python  python3-dev             python_header
pytest  python3-numpy           module numpy
pytest  python3-pytest          module pytest
pytest  python3-pil             module PIL
pytest  python3-zarr            module zarr
pytest  python3-distributed     module distributed
pytest  python3-threadpoolctl   module threadpoolctl
install python3-venv            module ensurepip
install git                     program git
arm64   gcc-aarch64-linux-gnu   program aarch64-linux-gnu-gcc
arm64   libc6-dev-arm64-cross   arm64_archive libc.a
arm64   libopenblas-dev:arm64   arm64_archive libopenblas.so
arm64   liblapacke-dev:arm64    arm64_archive liblapacke.so
arm64   libjpeg-dev:arm64       arm64_archive libjpeg.so
arm64   libdeflate-dev:arm64    arm64_archive libdeflate.so
arm64   liblcms2-dev:arm64      arm64_archive liblcms2.so
arm64   libtiff-dev:arm64       arm64_archive libtiff.so
arm64   libcsv-dev:arm64        arm64_archive libcsv.so
arm64   qemu-user               program qemu-aarch64
musl    musl-tools              program musl-gcc
clang   clang                   program clang
clang   libclang-rt-dev         clang_runtime
fuzz32  libc6-dev-i386          archive ../lib32/libc.a
fuzz32  lib32stdc++-12-dev      archive 32/libstdc++.a
lint    clang-format            program clang-format
lint    clang-tidy              program clang-tidy
lint    flake8                  program flake8
lint    mypy                    program mypy
lint    shellcheck              program shellcheck
lint    eslint                  program eslint
lint    node-typescript         program tsc
bench   python3-dev             python_header
bench   python3-numpy           module numpy
bench   python3-scipy           module scipy
bench   python3-sklearn         module sklearn
bench   python3-skimage         module skimage
bench   python3-tifffile        module tifffile
bench   python3-pil             module PIL
bench   python3-matplotlib      module matplotlib
bench   webp                    program cwebp
bench   libavif-bin             program avifenc
bench   libjxl-tools            program cjxl
bench   libjxl-devtools         program butteraugli_main
bench   time                    gnu_time
'

compiler() { $CC --version; }
header() { echo "#include <$1>" | $CC ${CPPFLAGS:+$CPPFLAGS} -E -; }
program() { command -v "$1"; }
library() { $PKG_CONFIG --exists "$1"; }
module() { $PYTHON -c "import $1"; }
python_header() { test -f "$($PYTHON -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"; }
archive() { test -f "$($CC -print-file-name="$1")"; }
arm64_archive() { test -f "$(aarch64-linux-gnu-gcc -print-file-name="$1")"; }
clang_runtime() { test -f "$(clang --rtlib=compiler-rt -print-libgcc-file-name)"; }
openblas() { test -d "/usr/lib/$($CC -print-multiarch)/openblas-$1"; }
gnu_time() { env time --version; }
installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" | grep -qx installed; }

missing_in() {
    echo "$TABLE" | while read -r group package probe subject; do
        [ "$group" = "$1" ] || continue
        { installed "$package" || "$probe" "$subject"; } </dev/null >/dev/null 2>&1 ||
            printf ' %s' "$package"
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        echo "$*"
        "$@"
    else
        echo "sudo $*"
        sudo "$@"
    fi
}

install_missing() {
    if [ "$(id -u)" != 0 ]; then
        program sudo >/dev/null || fail "There is no sudo here. As root: apt-get install$missing"
        echo "Installing$missing needs root, so this goes through sudo."
    fi
    case $missing in *:arm64*) as_root dpkg --add-architecture arm64 ;; esac
    as_root apt-get -qq update || echo "Some package lists are out of date. Trying them anyway."
    # shellcheck disable=SC2086 # a list of names
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

action=$1
shift
missing='' extras=''
for group; do
    echo "$TABLE" | grep -q "^$group " || fail "There is no group of packages named $group."
    found=$(missing_in "$group")
    missing=$missing$found
    case $group in
    build | static | test) ;;
    *) [ -z "$found" ] || extras="${extras:+$extras }$group" ;;
    esac
done

if [ -z "$missing" ]; then
    [ "$action" = check ] || echo "No package is missing."
elif ! program apt-get >/dev/null; then
    fail "Missing, by their Debian names:$missing" "Install this system's equivalents."
elif [ "$action" = check ]; then
    fail "Missing:$missing" "To install them, run: make deps${extras:+ FOR=\"$extras\"}"
else
    install_missing
fi
