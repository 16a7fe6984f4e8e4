#!/bin/sh
# Prints the lab that stands alone: the page that `analyze` writes, with other things in its slots.
#
#     assemble.sh ENGINE.wasm WORKER.js SCRIPT.js
set -eu
wasm=$1 worker=$2 script=$3

sample() {
    printf '<button type="button" title="%s"><img alt="%s" data-name="%s" src="data:%s;base64,' \
        "$3" "$3" "$1" "$2"
    base64 -w0 "samples/$1"
    printf '"></button>\n'
}

slot() {
    case $1 in
    name) printf 'Your own picture' ;;
    policy) printf " 'wasm-unsafe-eval'; worker-src blob:" ;;
    style) cat src/report/lab/style.css src/web/lab/style.css ;;
    script) cat "$script" ;;
    data)
        printf '"use strict";\nconst WASM_TEXT = "%s";\n' "$(base64 -w0 "$wasm")"
        cat "$worker"
        ;;
    samples)
        sample coffee.png image/png 'A cup of coffee'
        sample greek-key.png image/png 'The Greek key'
        sample disc-and-stripes.png image/png 'A disc and stripes'
        sample chelsea.png image/png 'A cat'
        sample rocket.jpg image/jpeg 'A rocket'
        ;;
    *) fill "src/web/lab/$1.html" ;;
    esac
}

# In a shell of its own, as a slot may have slots. No line has two.
fill() (
    while IFS= read -r line; do
        case $line in
        *'{{'*)
            name=${line#*'{{'}
            printf '%s' "${line%%'{{'*}"
            slot "${name%%'}}'*}"
            line=${line#*'}}'}
            ;;
        esac
        printf '%s\n' "$line"
    done <"$1"
)

fill src/report/lab/page.html
