import threading

import pytest

from isoword import IsowordError
from isoword.parallel import each, using_threads


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_nested_work_equals_a_plain_loop(threads, count):
    with using_threads(threads):
        sums = list(each(lambda n: sum(each(abs, range(-n, 0))), iter(range(count))))
    assert sums == [n * (n + 1) // 2 for n in range(count)]


def test_a_lone_item_leaves_the_threads_to_its_parts():
    meeting = threading.Barrier(2, timeout=30)
    with using_threads(2):
        (arrivals,) = each(lambda _: set(each(lambda _: meeting.wait(), range(2))), ["one speaker"])
    assert arrivals == {0, 1}


@pytest.mark.parametrize("threads", [0, -1])
def test_too_few_threads_are_refused(threads):
    with pytest.raises(IsowordError, match="at least 1"), using_threads(threads):
        pass
