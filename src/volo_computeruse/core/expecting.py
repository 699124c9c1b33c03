"""What a task's `expect` and a flow's conditions both mean by a text and by a URL."""

import re
from fnmatch import fnmatchcase

from .screen import Screen
from .text import normalize
from .volatile import relative_to

# A hyphen after a word, as in order-18, is no sign.
_UNSIGNED = r"(?<!(?<!\w)[-\u2212])(?<!(?<!\w)[-\u2212][$€£¥])"


def contains(text: str, wanted: str) -> bool:
    """None of 118, 18.5, 18,000 and -18 contains the number 18."""
    wanted = normalize(wanted)
    before = r"(?<!\d)(?<!\d[.,])" + _UNSIGNED if wanted[:1].isdigit() else ""
    after = r"(?!\d|[.,]0*[1-9]|[.,]000)" if wanted[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(wanted) + after, normalize(text)))


def url_matches(screen: Screen, pattern: str) -> bool:
    """Only `*` is special. Unless the pattern has a query or a fragment, the URL's own are overlooked."""
    url = (
        screen.url
        if "://" in pattern and not pattern.startswith(screen.origin)
        else relative_to(screen.origin, screen.url)
    )
    pattern = re.sub(r"[?[]", r"[\g<0>]", relative_to(screen.origin, pattern))
    return any(fnmatchcase(form, pattern) for form in (url, url.partition("#")[0], re.split(r"[?#]", url)[0]))
