"""A page in one file, which loads nothing and runs no script but its own."""

import html
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..formats.common.files import atomic_output

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.filters["percent"] = lambda share: f"{100 * share:.2f}"
_TEMPLATES.filters["thousands"] = lambda count: f"{count:,}"


@dataclass(frozen=True)
class Page:
    """An HTML page. As the last value of a notebook cell, it shows itself."""

    html: str = field(repr=False)
    height: int = 600

    def save(self, path: str | Path) -> None:
        """Write the page, replacing any file at `path`."""
        with atomic_output(path, overwrite=True) as draft:
            draft.write_text(self.html, encoding="utf-8", errors="xmlcharrefreplace")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        return (
            f'<iframe title="Relations" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="width:100%;height:{self.height:d}px;box-sizing:border-box;'
            'border:1px solid #8884;border-radius:8px"></iframe>'
        )


def fill(name: str, *, scripts: Sequence[str] = (), **values: Any) -> str:
    """Fill the template `name`.html, with its styles and scripts inline."""
    script = _inline(scripts)
    return _TEMPLATES.get_template(f"{name}.html").render(
        style=_inline(["base.css", f"{name}.css"]),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **values,
    )


def _inline(names: Sequence[str]) -> Markup:
    folder = files(f"{__package__}.templates")
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))
