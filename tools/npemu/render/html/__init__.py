"""Self-contained HTML pages. Each template extends frame.html, and takes its parts from parts.html."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape  # part of Jinja

from npemu import words
from npemu.analysis.statistics import ratio
from npemu.version import __version__


def render(template: str, *, title: str, subtitle: str = "", **values: object) -> str:
    """Every value is escaped, so users' text stays text. Pass data to a script with the `tojson` filter."""
    return _environment().get_template(template).render(title=title, subtitle=subtitle, **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_spelled_out,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"version": __version__, "ratio": ratio}
    environment.filters |= {
        "commas": "{:,}".format,
        "counted": words.counted,
        "duration": words.duration,
        "figure": words.figure,
        "percent": words.percent,
        "size": words.size,
        "whole_options": _whole_options,
    }
    return environment


def _whole_options(text: str) -> Markup:
    """A message written for the terminal: `this` is code, and no line may break after an option's dashes."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(words.printable(text))))
    return Markup(re.sub(r"--[a-z][a-z-]*", r'<span class="option">\g<0></span>', marked))


def _spelled_out(value: object) -> object:
    """Control characters and direction marks are shown, not obeyed. Markup is a subclass, and is left."""
    if isinstance(value, float):
        return f"{round(value, 2):g}"  # a coordinate
    return words.printable(value) if type(value) is str else value
