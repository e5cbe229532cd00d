"""Fill in the config template."""

import json
from importlib.resources import files
from typing import Any

import jinja2

from ..records.errors import RelextError


class Variable(str):
    """A reference to another setting, such as ${paths.pretrained}."""


def render_config(**settings: Any) -> str:
    # A config is no page: `value` does the escaping that it needs.
    environment = jinja2.Environment(
        autoescape=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["value"] = _value
    template = files(__package__).joinpath("config.cfg.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(settings)


def _value(value: Any) -> str:
    """Values are JSON, in which a dollar sign starts a variable. spaCy would not halve a "$$"."""
    if isinstance(value, Variable):
        return value
    text = json.dumps(value, ensure_ascii=False)
    if "${" in text:
        raise RelextError(f"A spaCy config cannot hold '${{' in a value. Rename {text}.")
    return text.replace("$", "\\u0024")
