#!/bin/sh
# Stands in for the program in the tests: runs its ARM64 build, which is in ARM64_BUILD, under qemu.
# The simplest processor that qemu has is the quickest to emulate.
exec qemu-aarch64 -cpu cortex-a53 -E "LD_LIBRARY_PATH=$ARM64_BUILD/isal/usr/lib/aarch64-linux-gnu" \
    "$ARM64_BUILD/svdimg" "$@"
