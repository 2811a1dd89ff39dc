"""Builds the Python package, with libwefft inside. pyproject.toml has the rest."""

import shutil
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

TOP = Path(__file__).resolve().parent
sys.path.insert(0, str(TOP / "python"))

from building import autotools, declarations  # noqa: E402


class BuildWithLibrary(build_ext):
    def build_extensions(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch)
            library = autotools.build(TOP, tree)
            (tree / "declarations.h").write_text(declarations.tables(TOP / "include"))
            self.compiler.set_executables(
                compiler_so=[*library.compiler, "-fPIC", "-iquote", scratch],
                linker_so=[*library.compiler, "-shared"],
            )
            for extension in self.extensions:
                (translated,) = cythonize(
                    Extension(extension.name, extension.sources), build_dir=scratch, force=True
                )
                extension.sources = translated.sources
                if extension.name == "wefft._core":
                    extension.extra_link_args = library.link_arguments
            self.force = True
            super().build_extensions()


class SdistWithConfigure(sdist):
    """Like a release, an sdist needs no Autotools."""

    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        autotools.generate(Path(base_dir))
        shutil.rmtree(Path(base_dir, "autom4te.cache"), ignore_errors=True)


setup(
    version=autotools.version(TOP),
    ext_modules=[
        Extension(f"wefft.{name}", [f"python/wefft/{name}.pyx"]) for name in ("_core", "_dlpack")
    ],
    cmdclass={"build_ext": BuildWithLibrary, "sdist": SdistWithConfigure},
    options={"build": {"build_base": "build-python"}},
)
