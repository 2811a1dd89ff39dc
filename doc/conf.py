"""Sphinx's settings for "make html". The site needs no network, neither to build nor to read."""

import re
from pathlib import Path
from typing import Any

from docutils.nodes import SkipNode
from latex2mathml.converter import convert
from pygments.lexers import CLexer

TOP = Path(__file__).resolve().parent.parent

project = html_title = "wefft"
extensions = ["myst_parser", "sphinx.ext.autodoc", "autoapi.extension"]
default_role = "literal"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
highlight_language = "text"
autoapi_dirs = [str(TOP / "python" / "wefft")]
autoapi_generate_api_docs = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
html_theme = "furo"
html_math_renderer = "mathml"
html_show_copyright = html_copy_source = False


def _read_readme(app: Any, page: str, source: list[str]) -> None:
    """The first page starts with the README, whose links are relative to the top of the tree."""
    if page == "index":
        readme = (TOP / "README.md").read_text(encoding="utf8")
        source[0] = re.sub(r"\]\((?!#)", "](../", readme).replace("](../doc/", "](") + source[0]


def _formula(writer: Any, node: Any) -> None:
    """As MathML, which browsers show without a script."""
    display = "block" if node.tagname == "math_block" else "inline"
    writer.body.append(convert(node.astext(), display=display))
    raise SkipNode


def setup(app: Any) -> None:
    app.connect("source-read", _read_readme)
    app.add_html_math_renderer("mathml", (_formula, None), (_formula, None))
    app.add_lexer("opencl", CLexer)
