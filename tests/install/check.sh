#!/bin/bash
# check.sh ARCHIVE VERSION, from the top of the repository: installs svdimg from the archive and
# from a clone, deletes each source, and uses what was installed.
set -Eeuo pipefail
archive=$(realpath "$1") version=$2 repository=$PWD loader=libpixbufloader-svdz.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0: line $LINENO failed" >&2' ERR

# The caller's settings must not send an installation out of the scratch folder.
unset MAKEFLAGS DESTDIR BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR PKGCONFIGDIR COMPLETIONSDIR
unset MIMEDIR THUMBNAILERDIR PIXBUFDIR PIXBUF_CACHE

# Nothing checked here depends on optimisation, and the build is much quicker without it.
make_in_source() { make -j "$(nproc)" -s -C source BUILD=build CFLAGS=-O0 LDCONFIG= "$@"; }
files_under() { (cd "$1" && find . ! -type d | LC_ALL=C sort); }

check_staging_and_uninstall() {
    make_in_source install DESTDIR="$PWD/the stage" PREFIX=/usr LIBDIR=/usr/lib64
    if pkg-config --exists gdk-pixbuf-2.0; then
        test -f "the stage$(pkg-config --variable=gdk_pixbuf_moduledir gdk-pixbuf-2.0)/$loader"
    fi
    diff <(files_under "the stage/usr" | grep -v "/$loader") - <<END
./bin/svdimg
./include/svdimg.h
./lib64/libsvdimg.a
./lib64/libsvdimg.so
./lib64/libsvdimg.so.${version%%.*}
./lib64/libsvdimg.so.$version
./lib64/pkgconfig/svdimg.pc
./share/bash-completion/completions/svdimg
./share/man/man1/svdimg.1
./share/mime/packages/svdimg.xml
./share/thumbnailers/svdimg.thumbnailer
END
    grep -qx libdir=/usr/lib64 "the stage/usr/lib64/pkgconfig/svdimg.pc"
    make_in_source uninstall DESTDIR="$PWD/the stage" PREFIX=/usr LIBDIR=/usr/lib64
    diff <(files_under "the stage") /dev/null
}

check_exports() {
    nm -j --defined-only --dynamic prefix/lib/libsvdimg.so | sort >shared.symbols
    nm -j --defined-only --extern-only prefix/lib/libsvdimg.a |
        grep -v -e '^svdimg__' -e '^$' -e ':$' | sort >static.symbols
    grep -qx svdimg_compress shared.symbols
    diff shared.symbols <(grep ^svdimg_ shared.symbols)
    diff shared.symbols static.symbols
}

check_program() {
    local svdimg=prefix/bin/svdimg
    $svdimg compress -q coffee.png --rank 20 -o rank.svdz
    $svdimg decompress -q rank.svdz -o program.png
    $svdimg compress -q coffee.png
    $svdimg decompress -q coffee.svdz
    $svdimg compare --json coffee.png coffee.decoded.png | grep -E '"psnr": ?[34][0-9]\.' >/dev/null
    $svdimg analyze -q coffee.png -o lab
    grep -q '<canvas' lab/index.html
}

# The first program and its commands, as library.md prints them.
check_manual() {
    first_block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`/!p}" library.md; }
    first_block c >first.c
    first_block sh | sed "s|[$]HOME/.local|$PWD/prefix|g" | sh -e | grep -E 'pixel 100 is (99|10[01])$'
}

check_decoder_links_no_blas() {
    "${CC:-cc}" decode_only.c -Iprefix/include prefix/lib/libsvdimg.a -ldeflate -lm -pthread -o decode
    ./decode <rank.svdz | grep -x '600 x 400'
    ./decode <coffee.svdz | grep -x '600 x 400'
}

check_example() {
    local -x PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    local shared static compile
    test "$(pkg-config --modversion svdimg)" = "$version"
    read -ra compile <<<"${CC:-cc} -std=c11 -Wall -Wextra -Wpedantic -Werror example.c"
    read -ra shared <<<"$(pkg-config --cflags --libs svdimg)"
    read -ra static <<<"$(pkg-config --static --cflags --libs svdimg)"
    "${compile[@]}" "${shared[@]}" -o shared
    LD_LIBRARY_PATH=prefix/lib ./shared coffee.png 20 shared.png | grep '^rank 20: '
    cmp shared.png program.png

    rm prefix/lib/libsvdimg.so*
    "${compile[@]}" "${static[@]}" -o static
    ./static coffee.png 20 static.png | grep '^rank 20: '
    cmp static.png program.png
}

for origin in archive clone; do
    echo "Installing from the $origin"
    mkdir -p "$scratch/$origin/source"
    cd "$scratch/$origin"
    if [ $origin = archive ]; then
        tar -xzf "$archive" -C source --strip-components 1 "svdimg-$version"
    else
        git -c advice.detachedHead=false clone -q "$repository" source
    fi
    make_in_source install PREFIX="$PWD/prefix"
    check_staging_and_uninstall
    cp source/samples/coffee.png source/docs/{example.c,library.md} source/tests/install/decode_only.c .
    rm -rf source
    check_exports
    check_program
    check_manual
    check_decoder_links_no_blas
    check_example
done
