"""A page in one file, which loads nothing and runs no script but its own."""

import html
import re
from base64 import b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..formats.common.files import atomic_output

_IMPORT = re.compile(r'^import [^;]*"\./(\w+\.js)";\n', re.MULTILINE)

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
            '<iframe title="Relations" sandbox="allow-scripts allow-downloads" '
            f'srcdoc="{html.escape(self.html)}" '
            f'style="width:100%;height:{self.height:d}px;box-sizing:border-box;'
            'border:1px solid #8884;border-radius:8px"></iframe>'
        )


def fill(name: str, *, script: str | None = None, **values: Any) -> str:
    """Fill the template `name`.html, with its styles and the module `script` inline."""
    code = _bundle(script, set()) if script else ""
    styles = (_read("templates", f"{sheet}.css") for sheet in ("base", name))
    return _TEMPLATES.get_template(f"{name}.html").render(
        style=Markup("\n".join(styles)),
        script=Markup(code),
        script_hash=b64encode(sha256(code.encode()).digest()).decode(),
        **values,
    )


def _bundle(module: str, included: set[str]) -> str:
    """Put each module in place of its first import. Their top-level names must all differ."""
    if module in included:
        return ""
    included.add(module)
    return _IMPORT.sub(lambda found: _bundle(found[1], included), _read("scripts", module))


def _read(folder: str, name: str) -> str:
    return files(f"{__package__}.{folder}").joinpath(name).read_text(encoding="utf-8")
