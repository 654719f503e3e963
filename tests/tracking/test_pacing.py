import threading
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.tracking.pacing import early


@given(st.integers(0, 30), st.integers(1, 9), st.booleans())
def test_every_item_comes_in_order_and_before_the_error(length, size, threaded):
    def failing():
        yield from range(length)
        raise OSError

    got = []
    with pytest.raises(OSError), early(failing(), size, threaded) as items:
        for item in items:
            got.append(item)
    assert got == list(range(length))


def test_leaving_early_ends_the_threads():
    before = threading.active_count()
    with early(count(), 4, True) as first, early(first, 4, True) as second:
        assert next(second) == 0
        assert threading.active_count() == before + 2
    assert threading.active_count() == before
