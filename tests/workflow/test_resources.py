import pytest

from isoword.workflow.catalogue import STAGES
from isoword.workflow.resources import Size, memory_mb, minutes

SMALL = Size(utterances=3000, tested=600, words=10, hours=0.5)
MANY_UTTERANCES = Size(utterances=100_000, tested=20_000, words=35, hours=28)
MANY_WORDS = Size(utterances=20_000, tested=10_000, words=10_000, hours=6)


@pytest.mark.parametrize("stage", STAGES)
def test_estimates_cover_the_stated_limits_and_grow_with_the_corpus(stage):
    assert memory_mb(stage, SMALL) < 2000 <= memory_mb(stage, MANY_UTTERANCES)
    assert memory_mb(stage, MANY_WORDS) >= 4000
    assert minutes(stage, SMALL, shards=1) < minutes(stage, MANY_UTTERANCES, shards=1)
    assert minutes(stage, MANY_UTTERANCES, shards=10) < minutes(stage, MANY_UTTERANCES, shards=1)
