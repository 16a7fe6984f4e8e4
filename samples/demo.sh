#!/bin/sh
# demo.sh PROGRAM PHOTO STACK FOLDER: a tour of the main jobs, with its results in FOLDER.
set -eu
program=$1 photo=$2 stack=$3 out=$4

svdimg() {
    echo "\$ $program $*"
    "$program" "$@"
}

step() { printf '\n# %s\n' "$1"; }

mkdir -p "$out"
step "Keep the 50 strongest layers"
svdimg compress -f "$photo" --rank 50 -o "$out/rank-50.svdz"
step "Keep the fewest layers that give an error under 10%"
svdimg compress -f "$photo" --error 10% -o "$out/error-10.svdz"
step "With no target, make a small file that looks like the photo"
svdimg compress -f "$photo" -o "$out/default.svdz"
step "Find the error at every rank, and draw the layers"
svdimg analyze -f "$photo" -o "$out/lab"
step "Decode all three"
for name in rank-50 error-10 default; do
    svdimg decompress -f "$out/$name.svdz" -o "$out/$name.png"
done
step "A stack, one scene under twelve lights: a few eigenpictures give back every frame"
svdimg compress -f "$stack" --psnr 42 -o "$out/stack.svdz"
svdimg decompress -f "$out/stack.svdz" --format png -o "$out/frames/"
step "The same frames as separate pictures, at the same PSNR, take far more"
svdimg compress -f -q "$stack" --lossless -o "$out/exact.svdz"
svdimg decompress -f -q "$out/exact.svdz" -o "$out/originals/"
svdimg compress -f -r "$out/originals" --psnr 42 -o "$out/separate/" | sed -n '1p;$p'
printf '\nThe pictures are in %s. Open %s in a browser to try every rank.\n' \
    "$out" "$out/lab/index.html"
