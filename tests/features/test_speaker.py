import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheepgoat.corpus.records import TimedWord
from sheepgoat.features import catalog
from sheepgoat.features.evidence import Heard
from sheepgoat.features.speaker import speaker_features, utterance_features, within_reach, word_features
from sheepgoat.scoring.align import align
from tests.features.heard import timed

pytestmark = pytest.mark.filterwarnings("error")

words = st.lists(
    st.builds(
        TimedWord,
        st.sampled_from(["a", "bee", "sea-side", "<sil>"]),
        st.none() | st.floats(0, 9),
        st.none() | st.sampled_from([0, 0.1, 0.37]),
        st.none() | st.floats(0, 1),
    ),
    max_size=5,
)
speakers = st.lists(st.tuples(st.none() | st.floats(0, 9), words, st.none() | words), max_size=4).map(
    lambda rows: [Heard(str(n), *row) for n, row in enumerate(rows)]
)


@given(speakers)
def test_every_value_is_finite_and_declared_at_its_level(heard):
    levels = {
        "speaker": [speaker_features(heard)],
        "utterance": utterance_features(heard),
        "word": [row for one in heard for row in word_features(one)],
    }
    for level, rows in levels.items():
        for row in rows:
            assert set(catalog.usable(row, "after", level)) == set(row)
            assert all(map(math.isfinite, row.values()))


@given(speakers)
def test_order_makes_no_difference(heard):
    assert speaker_features(heard[::-1]) == speaker_features(heard)
    assert utterance_features(heard[::-1]) == utterance_features(heard)[::-1]


@given(speakers)
def test_the_stage_before_is_exactly_what_exists_without_a_second_pass(heard):
    def rows(heard):
        return [speaker_features(heard), *utterance_features(heard), *(r for one in heard for r in word_features(one))]

    for early, late in zip(rows([replace(one, after=None) for one in heard]), rows(heard), strict=True):
        assert early == {name: late[name] for name in catalog.usable(late, "before", "word")}


@given(words, words)
def test_changed_words_are_the_edit_distance(before, after):
    one = Heard("u", None, before, after)
    distance = align([word.word for word in one.first], [word.word for word in one.second]).errors
    assert speaker_features([one])["changed_words"] == distance


def test_confidence():
    before = [TimedWord("a", 0, 0.1, 0.2), TimedWord("<sil>", 0.1, 1, 0.0), TimedWord("b", 1.1, 0.3, 1.0001)]
    found = speaker_features([Heard("u", 2, before, timed("a:0.6 b:1"))])
    expected = {
        "confidence_mean": 0.6,
        "confidence_sigma": 0.8 / math.sqrt(2),
        "confidence_q10": 0.28,
        "confidence_weighted": 0.8,
        "confidence_low_share": 0.5,
        "expected_errors": 0.8,
        "confidence_mean_after": 0.8,
        "confidence_mean_change": 0.2,
        "confidence_low_share_change": -0.5,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_change_compares_only_utterances_heard_twice():
    found = speaker_features([Heard("a", 1, timed("x", 0.1)), Heard("b", 1, timed("y", 0.7), timed("y", 0.8))])
    assert found["confidence_mean_change"] == pytest.approx(0.1)
    assert found["changed_words"] == 0


def test_rate_and_pauses():
    slow = Heard("a", 3, timed("one two", step=1, duration=0.5), phones=6)
    fast = Heard("b", 1, timed("one two six ten", step=0.25, duration=0.25), phones=12)
    expected = {
        "word_rate_mean": 3,
        "word_rate_variance": 2,
        "phone_rate_mean": 9,
        "phone_rate_variance": 18,
        "word_density": 1.5,
        "pause_rate": 0.25,
        "pause_share": 0.2,
        "speech_seconds": 2,
    }
    found = speaker_features([slow, fast])
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("before", "after", "saved"),
    [("a:1 b:0 c:1", "a:1 x:1 c:1", 1), ("a:1 b:1", "a:1 x:0", -1), ("a:1 b:0 c:0", "a:1 x:1", 1.5), ("a:0", "a:1", 0)],
)
def test_expected_errors_saved(before, after, saved):
    assert speaker_features([Heard("u", 1, timed(before), timed(after))])["expected_errors_saved"] == saved


def test_sureness_is_set_against_the_first_passs_doubt():
    found = speaker_features([Heard("u", 1, timed("to:0.5 ship:0.5"), timed("to:1 sheep:1"))])
    assert found["sure_words_gain"] == pytest.approx(100 * (2 - 2 / 16) / 2)
    assert found["sure_letters_gain"] == pytest.approx(100 * (7 - 6 / 16) / 2)
    assert (found["sure_letters_added"], found["sure_letters_dropped"]) == pytest.approx((250, 12.5))


def test_plain_text_gives_nothing_that_needs_times_or_confidences():
    found = speaker_features([Heard("u", None, [TimedWord("to"), TimedWord("be")], [TimedWord("toby")])])
    assert found == {
        "recognized_words": 2,
        "utterance_words": 2,
        "letters_per_word": 2,
        "changed_words": 2,
        "changed_share": 1,
        "word_count_change": -0.5,
        "letters_per_word_change": 2,
    }


def test_words_know_their_neighbours_and_their_edit():
    rows = word_features(Heard("u", 2, timed("a:0.9 b:0.2 c:0.3 d:0.8"), timed("a:1 x:0.7 d:0.8")))
    assert [row["word_changed"] for row in rows] == [0, 1, 1, 0]
    assert [row.get("previous_confidence") for row in rows] == [None, 0.9, 0.2, 0.3]
    assert (rows[1]["edit_words"], rows[1]["edit_growth"], rows[0]["word_confidence_after"]) == (2, -1, 1)


def test_utterances_carry_their_extra_features_and_their_speaker_s():
    rows = utterance_features([Heard("a", 1, timed("x", 0.2), extra={"user_x": 3}), Heard("b", 1, timed("y", 0.6))])
    assert [row.get("user_x") for row in rows] == [3, None]
    assert rows[0]["speaker_confidence"] == pytest.approx(0.4)


def test_within_reach_tells_short_input_from_another_kind_of_input():
    present = speaker_features([Heard("u", None, timed("word"))])
    assert all(within_reach(name, present) for name in ("confidence_sigma", "word_rate_variance"))
    assert not any(within_reach(name, present) for name in ("f0_mean", "confidence_sigma_after", "phone_rate_mean"))
