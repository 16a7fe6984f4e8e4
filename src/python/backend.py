"""How pip builds the package (PEP 517): make builds the module, and this packs it."""
import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION = re.findall(r'SVDIMG_VERSION "(.*)"', (ROOT / "src/svdimg.h").read_text("utf-8"))[0]
STEM = f"svdimg-{VERSION}"
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
SOURCES = ["pyproject.toml", "Makefile", "LICENSE", "README.md", ".ci/deps.sh", "src",
           "third_party", "docs/python.md"]


def _metadata() -> bytes:
    fields = [("Metadata-Version", "2.1"), ("Name", PROJECT["name"]), ("Version", VERSION),
              ("Summary", PROJECT["description"]), ("License", PROJECT["license"]["text"]),
              ("Requires-Python", PROJECT["requires-python"]),
              ("Description-Content-Type", "text/markdown")]
    fields += [("Requires-Dist", needed) for needed in PROJECT["dependencies"]]
    for extra, packages in PROJECT["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{needed}; extra == "{extra}"') for needed in packages]
    header = "".join(f"{key}: {value}\n" for key, value in fields)
    return f"{header}\n".encode() + Path(ROOT, PROJECT["readme"]).read_bytes()


def _entry_points() -> bytes:
    return "".join(f"[{group}]\n" + "".join(f"{name} = {to}\n" for name, to in points.items())
                   for group, points in PROJECT["entry-points"].items()).encode()


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def pack_wheel(package: Path, folder: Path) -> str:
    """The package is the folder that `make python` fills."""
    info = f"{STEM}.dist-info"
    files = {f"svdimg/{path.name}": path.read_bytes()
             for path in sorted(package.iterdir()) if path.is_file()}
    files |= {f"{info}/METADATA": _metadata(), f"{info}/entry_points.txt": _entry_points(),
              f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
              f"{info}/WHEEL": ("Wheel-Version: 1.0\nGenerator: svdimg\nRoot-Is-Purelib: false\n"
                                f"Tag: {TAG}\n").encode()}
    record = "".join(_record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    path = folder / f"{STEM}-{TAG}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in (files | {f"{info}/RECORD": record.encode()}).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return path.name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as build:
        command = ["make", "-C", str(ROOT), f"-j{len(os.sched_getaffinity(0))}", "python",
                   f"BUILD={build}", f"PYTHON={sys.executable}",
                   f"CFLAGS={os.environ.get('CFLAGS', '-O3')}"]
        try:
            subprocess.run(command, check=True)
        except FileNotFoundError:
            sys.exit("Missing: make. To install it, run: apt-get install make")
        except subprocess.CalledProcessError:
            sys.exit("svdimg was not built. Install any package that is named above as missing, "
                     "as with apt-get install.")
        return pack_wheel(Path(build, "python/svdimg"), Path(wheel_directory))


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    """Without this, pip would build the wheel twice."""
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(_metadata())
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name in SOURCES:
            archive.add(ROOT / name, f"{STEM}/{name}",
                        filter=lambda entry: None if "__pycache__" in entry.name else entry)
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(_metadata())
        archive.addfile(entry, io.BytesIO(_metadata()))
    return path.name


if __name__ == "__main__":
    print(Path(sys.argv[2], pack_wheel(Path(sys.argv[1]), Path(sys.argv[2]))))
