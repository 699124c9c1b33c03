"""The text and markup of a stored screen, as the browser would report them."""

from .javascript import normalize
from .markup import inner_html, outer_html, text_content, wording
from .rendered import inner_text
from .visible import visible_text

__all__ = ["inner_html", "inner_text", "normalize", "outer_html", "text_content", "visible_text", "wording"]
