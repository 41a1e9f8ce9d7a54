"""Shows one of the command's HTML reports in a notebook."""

from __future__ import annotations

import html


def framed(page: str, title: str) -> str:
    """In a frame, its styles stay out of the notebook."""
    style = "width:100%;height:720px;border:0;resize:vertical"
    return f'<iframe title="{title}" sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'
