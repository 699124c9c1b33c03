"""What shows that `reset` has not brought the first page back."""

import pytest

from tests.store.made_up import screen
from volo_computeruse.core.tree import Flag, Node
from volo_computeruse.runner.first_page import lasting_changes


def showing(picture):
    page = screen("Orders")
    return page.changed(nodes=(*page.nodes, Node(3, "img", flags=Flag.VISIBLE, state=(("pixels", picture),))))


@pytest.mark.parametrize(("pictures", "lasts"), [("bbbbb", True), ("bcdef", False)])
def test_another_picture_lasts_only_if_it_is_the_same_one_each_time(pictures, lasts):
    assert bool(lasting_changes([showing("a")], map(showing, pictures).__next__, ())) == lasts
