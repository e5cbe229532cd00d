"""Self-contained HTML pages: the viewer and the error report."""

from .page import Page
from .report import render_report
from .viewer import render

__all__ = ["Page", "render", "render_report"]
