#!/bin/bash
# python.sh PYTHON PACKAGE, from the top of the repository, with PACKAGE as `make python` built it:
# installs with pip from a wheel, a source archive and a git URL, and uses each elsewhere.
set -Eeuo pipefail
python=$1 package=$(realpath "$2") repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0: line $LINENO failed" >&2' ERR
unset MAKEFLAGS PYTHONPATH
export CFLAGS=-O0 PYTHONDONTWRITEBYTECODE=1

wheel=$("$python" src/python/backend.py "$package" "$scratch")
archive=$scratch/$(cd src/python &&
    "$python" -c 'import backend, sys; print(backend.build_sdist(sys.argv[1]))' "$scratch")
cd "$scratch"
"$python" -m venv --system-site-packages env

for origin in "$wheel" "$archive" "git+file://$repository"; do
    echo "Installing the Python package from $origin"
    env/bin/pip install -q --no-index --no-build-isolation --no-cache-dir "$origin"
    env/bin/python - <<'END'
import importlib.metadata, importlib.resources, sys
import numcodecs, numpy

codec = numcodecs.get_codec({"id": "svdimg"})  # with no import, as a reader of Zarr finds it
assert codec.decode(codec.encode(numpy.uint8([[1, 2], [3, 4]]))).tolist() == [1, 2, 3, 4]

import svdimg
assert svdimg.__file__.startswith(sys.prefix)
assert svdimg.__version__ == importlib.metadata.version("svdimg")
assert (importlib.resources.files(svdimg) / "py.typed").is_file()
assert numpy.allclose(svdimg.svd([[3, 0], [4, 5]], rank=2)[1], [45 ** 0.5, 5 ** 0.5])
END
    env/bin/pip uninstall -q -y svdimg
done
