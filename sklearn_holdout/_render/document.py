"""Pages and figures as one HTML file that loads nothing else."""

import base64
import html
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .page import Page

_STYLE = """
body {font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto;
      padding: 0 1em; color: #1a1a1a; background: white}
h1 {font-size: 1.4em}
h2 {font-size: 1.15em; margin-top: 2em; border-bottom: 1px solid #ccc}
p {margin: 0.4em 0}
.verdict {font-size: 1.1em; padding: 0.7em 1em; border-left: 4px solid #0072b2;
          background: #f0f6fa}
.sklearn-holdout {overflow-x: auto; margin-bottom: 1.5em}
img {max-width: 100%; vertical-align: top; margin: 0.5em 0}
dt {font-weight: 600}
dd {margin: 0 0 0.5em 1.5em; font-family: monospace; white-space: pre-wrap}
"""
# Two square plots then fit side by side.
_PIXELS_PER_INCH = 76
# The page may use only what it holds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@dataclass(frozen=True)
class Document:
    """What a page to hand over holds.

    Attributes
    ----------
    pages : sequence of Page
        The first gives the title and the verdict.
    plots : mapping of str to callable
        By the kind of plot, a function that draws it on a matplotlib figure.
    facts : mapping of str to str
        What was run, by heading.
    """

    pages: Sequence[Page]
    plots: Mapping[str, Callable[[Any], object]]
    facts: Mapping[str, str]

    def html(self) -> str:
        first, *others = self.pages
        title = html.escape(first.title)
        terms = "\n".join(
            f"<dt>{html.escape(heading)}</dt><dd>{html.escape(text)}</dd>"
            for heading, text in self.facts.items()
        )
        pages = [replace(first, title="", notes=first.notes[:-1]), *others]
        return "\n".join(
            [
                '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
                f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>",
                f"<body>\n<h1>{title}</h1>",
                *(f'<p class="verdict">{html.escape(s)}</p>' for s in first.notes[-1:]),
                *_section("Results", (page.html() for page in pages)),
                *_section("Plots", _images(self.plots)),
                *_section("What was run", [f"<dl>{terms}</dl>"] * bool(terms)),
                "</body>\n</html>\n",
            ]
        )


def _section(heading: str, parts: Iterable[str]) -> list[str]:
    parts = list(parts)
    return [f"<h2>{heading}</h2>", *parts] if parts else []


def _images(plots: Mapping[str, Callable[[Any], object]]) -> Iterable[str]:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        return
    for kind, draw in plots.items():
        figure, file = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(file, format="svg", metadata={"Date": None})
        data, name = base64.b64encode(file.getvalue()).decode(), kind.replace("_", " ")
        width = round(_PIXELS_PER_INCH * figure.get_figwidth())
        source = f"data:image/svg+xml;base64,{data}"
        yield f'<img alt="The {name} plot" width="{width}" src="{source}">'
