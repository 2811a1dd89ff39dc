"""Builds libwefft through its own Autotools build, as an archive for the extension module."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

FOLDERS = ("bench", "cmake", "examples", "include", "m4", "src", "tests")
SOURCE_SUFFIXES = (".ac", ".am", ".c", ".cl", ".cu", ".h", ".in", ".m4", ".txt")
OPTIONS = (
    *("--disable-shared", "--with-pic", "--disable-dependency-tracking"),
    *(f"--disable-{part}" for part in ("fftw", "fortran", "nvcc", "png")),
)


class Library(NamedTuple):
    compiler: list[str]  # with its flags
    link_arguments: list[str]


def version(top: Path) -> str:
    (found,) = re.findall(r"AC_INIT\(\[wefft\], \[(.*?)\]", (top / "configure.ac").read_text())
    return str(found)


def run(tree: Path, *command: str, advice: str = "") -> None:
    try:
        subprocess.run(command, cwd=tree, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"wefft: {error}\n{advice}") from None


def generate(tree: Path) -> None:
    advice = "A git checkout needs Autoconf, Automake, Libtool and the Autoconf Archive."
    run(tree, "autoreconf", "--install", advice=advice)


def copy_sources(top: Path, tree: Path, released: bool) -> None:
    """Leaves behind what a build in `top` has made, which may be for another MPI."""
    for path in (*top.iterdir(), *(path for name in FOLDERS for path in (top / name).rglob("*"))):
        name = path.relative_to(top)
        generated = name.parts[0] in ("configure", "Makefile.in", "aclocal.m4", "m4")
        if generated and path.name != "wefft.m4":
            wanted = released
        else:
            wanted = path.suffix in SOURCE_SUFFIXES and not path.name.endswith(".text.c")
        if wanted and path.is_file() and "python-env" not in name.parts:
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, tree / name)


def configured(tree: Path, template: str) -> list[str]:
    """The words of `template`, with configure's values for its @VARIABLES@."""
    command = ["./config.status", "--file=-"]
    return shlex.split(subprocess.check_output(command, cwd=tree, input=template, text=True))


def build(top: Path, tree: Path) -> Library:
    released = (top / "configure").exists() and not (top / ".git").exists()
    copy_sources(top, tree, released)
    if not released:
        generate(tree)

    # As for mpi4py. CC is seldom MPI's: conda and many module systems set it to a plain compiler.
    mpicc = os.environ.get("MPICC") or shutil.which("mpicc")
    choices = [f"CC={mpicc}"] if mpicc else []
    advice = "MPICC names MPI's compiler, and CPPFLAGS and LDFLAGS the folders of OpenCL."
    run(tree, "sh", "./configure", "--quiet", *OPTIONS, *choices, advice=advice)

    # Archives need not keep the times of files, so make must not take those for changes.
    idle = [f"{tool}=:" for tool in ("ACLOCAL", "AUTOCONF", "AUTOMAKE")]
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{min(8, os.cpu_count() or 1)}"]
    run(tree, "make", "-s", *jobs, *idle, "libwefft.la")
    return Library(
        [*configured(tree, "@CC@ @CPPFLAGS@ @CFLAGS@"), f"-I{tree / 'include'}"],
        [
            str(tree / ".libs/libwefft.a"),
            "-Wl,--exclude-libs,libwefft.a",
            *configured(tree, "@LDFLAGS@ @LIBS@"),
            *(f"-Wl,-rpath,{folder}" for folder in configured(tree, "@OPENCL_LIBDIR@")),
        ],
    )
