from typing import get_args

import numpy as np
import pytest
from tests.small_logs import MONDAY, log_of_rows

from caseway.exploration.dotted import Across, Down, Window, dots_of, pixels_of, thickened
from caseway.model.times import HOUR

LOG = log_of_rows(
    [
        ("late", "a", 30, 30, "Ann"),
        ("late", "b", 31, 31, "Bo"),
        ("long", "a", 0, 0, "Bo"),
        ("long", "b", 40, 40, None),
        ("long", "c", None, None, "Bo"),
    ]
)


def test_rows_are_ordered_and_untimed_events_left_out():
    dots = dots_of(LOG, "since start", "start")
    assert (dots.event.tolist(), (dots.x / HOUR).tolist()) == ([2, 3, 0, 1], [0, 40, 0, 1])
    assert dots_of(LOG, "time", "duration").row_codes.tolist() == [0, 1]
    assert dots_of(LOG, "week", "resource").x.tolist() == [31, 0, 30]
    assert len(dots_of(LOG, "step", "start").event) == 5


@pytest.mark.parametrize("across", get_args(Across))
@pytest.mark.parametrize("down", get_args(Down))
def test_every_dot_is_in_the_whole_window_and_on_its_pixel(across, down):
    dots = dots_of(LOG, across, down)
    count, whole = len(dots.event), dots.whole
    assert len(dots.inside(whole)) == count
    pixels = pixels_of(dots, np.arange(1, count + 1, dtype=np.uint8), whole, 997, 101)
    last = (
        dots.y[-1] / whole.bottom * 101,
        (dots.x[-1] - whole.left) / (whole.right - whole.left) * 997,
    )
    assert pixels[int(last[0]), int(last[1])] == count


def test_dots_out_of_sight_leave_no_mark():
    dots = dots_of(LOG, "time", "start")
    window = Window(MONDAY + 29 * HOUR, MONDAY + 30.5 * HOUR, 0, 2)
    pixels = pixels_of(dots, np.array([1, 2, 3, 4], np.uint8), window, 30, 20)
    assert pixels[pixels > 0].tolist() == [3]
    assert dots.event[dots.inside(window)].tolist() == [0]


def test_a_dot_at_the_edge_does_not_wrap_around():
    pixels = np.zeros((9, 9), np.uint8)
    pixels[4, 8] = 7
    grown = thickened(pixels, 3)
    assert grown[4].tolist() == [0] * 5 + [7] * 4
    assert not grown[:, :5].any()
