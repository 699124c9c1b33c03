from volo_computeruse.core.environment import run_sync
from volo_computeruse.core.pixels import Pixels
from volo_computeruse.core.screen import Screen
from volo_computeruse.live.capture import capture


def screen_of(tab, *, pixels=False):
    """The Screen of a real sync Playwright page as it is now, with nothing redacted."""
    seen = run_sync(capture(tab))
    data = seen.root.data
    return Screen(
        url=data["url"],
        title=data["title"],
        nodes=tuple(seen.nodes),
        viewport=tuple(data["viewport"]),
        scroll=tuple(data["scroll"]),
        pixels=Pixels(tab.screenshot()) if pixels else None,
    )
