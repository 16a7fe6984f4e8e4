import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def photo():
    with Image.open(ROOT / "samples/coffee.png") as picture:
        return np.array(picture)[100:220, 200:360].copy()


@pytest.fixture
def cube(photo):
    """Twelve bands that mix the photo's channels, under a little noise."""
    generator = np.random.default_rng(1)
    bands = np.einsum("bc,yxc->byx", generator.uniform(1, 10, (12, 3)), photo[:48, :64])
    return (bands + generator.uniform(0, 9, bands.shape)).astype(np.uint16)


@pytest.fixture
def program():
    def run(*arguments):
        return subprocess.run([os.environ["SVDIMG"], *map(str, arguments)], check=True,
                              capture_output=True).stdout
    return run


@pytest.fixture
def fresh_python():
    """Runs a script in an interpreter of its own, which must end cleanly, and gives its words."""
    def run(script):
        Path("script.py").write_text(textwrap.dedent(script))
        done = subprocess.run([sys.executable, "-B", "script.py"], capture_output=True, text=True,
                              timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()
    return run
