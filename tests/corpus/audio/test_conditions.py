import numpy as np
import pytest
import soundfile

from sheepgoat.corpus.audio.conditions import CONDITIONS, Condition
from sheepgoat.errors import SheepgoatError

RATE = 16000
SPEECH = np.random.default_rng(0).normal(0, 0.05, RATE + 1).astype(np.float32)


@pytest.fixture
def noise(tmp_path):
    paths = tuple(tmp_path / f"{n}.wav" for n in range(3))
    for n, path in enumerate(paths):
        soundfile.write(path, np.random.default_rng(n + 1).normal(0, 0.1, RATE // 2), RATE)
    return paths


def apply(condition, samples=SPEECH, speaker="s", utterance="u"):
    return condition.apply(samples, RATE, speaker=speaker, utterance=utterance)


def decibels(signal, other):
    return 10 * np.log10(np.sum(signal**2) / np.sum(other**2))


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_condition_is_repeatable_and_keeps_length_range_and_silence(name, noise):
    condition = Condition(name, 1, noise)
    first = apply(condition)
    loud = apply(condition, np.sign(SPEECH), speaker="other")
    np.testing.assert_array_equal(apply(Condition(name, 1, noise[::-1])), first)
    assert (first.dtype, first.shape) == (np.float32, SPEECH.shape)
    assert np.abs(loud).max() <= 1
    assert not apply(condition, np.zeros(100, np.float32)).any()
    assert len(apply(condition, SPEECH[:0])) == 0


@pytest.mark.parametrize("name", ["noise", "babble"])
def test_the_snr_is_drawn_per_speaker_and_the_offset_per_utterance(name, noise):
    condition = Condition(name, 0, noise)
    added = [[apply(condition, speaker=str(s), utterance=u) - SPEECH for u in "ab"] for s in range(20)]
    snr = np.array([[decibels(SPEECH, one) for one in two] for two in added])
    np.testing.assert_allclose(snr[:, 0], snr[:, 1], atol=0.01)
    assert 5 <= snr.min() < 8 < 12 < snr.max() <= 15
    assert not np.allclose(*added[0])
    assert not np.allclose(apply(Condition(name, 1, noise)), apply(condition))


def test_telephone_removes_the_upper_band_and_adds_mu_law_noise():
    spectrum = np.abs(np.fft.rfft(apply(Condition("telephone")) * np.hanning(len(SPEECH))))
    assert decibels(spectrum[:3500], spectrum[4200:]) > 60
    for level in 0.05, 0.5:
        tone = (level * np.sin(np.arange(RATE) * 0.4)).astype(np.float32)
        assert 33 < decibels(tone[500:-500], (apply(Condition("telephone"), tone) - tone)[500:-500]) < 41


def test_a_room_is_the_speakers_own_and_decays_after_the_direct_sound():
    click = np.r_[1, np.zeros(RATE)].astype(np.float32)
    response = apply(Condition("reverb"), click)
    np.testing.assert_array_equal(apply(Condition("reverb"), click, utterance="v"), response)
    assert not np.allclose(apply(Condition("reverb"), click, speaker="t"), response)
    assert 2 <= decibels(response[:1], response[1:]) <= 10
    assert 0.23 < 60 * 0.1 / decibels(response[100:1700], response[1700:3300]) < 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [({"name": "phone"}, "choose from"), ({"name": "noise"}, "--noise"), ({"name": "clean", "snr_db": (9, 1)}, "SNR")],
)
def test_a_bad_request_is_refused(options, message):
    with pytest.raises(SheepgoatError, match=message):
        Condition(**options)


def test_a_measured_room_keeps_the_timing_and_the_peak_and_adds_its_echo(tmp_path):
    response, click = np.zeros(4000), np.zeros(8000, np.float32)
    response[[300, 1100]], click[2000] = (0.2, 0.1), 0.8
    soundfile.write(tmp_path / "room.wav", response, 16000, "FLOAT")
    heard = Condition("reverb", noise=(tmp_path / "room.wav",)).apply(click, 16000, speaker="s", utterance="u")
    assert np.flatnonzero(np.abs(heard) > 1e-3).tolist() == [2000, 2800]
    assert heard[[2000, 2800]] == pytest.approx([0.8, 0.4], abs=1e-3)


@pytest.mark.parametrize(
    ("samples", "problem"), [(np.zeros(100), "is silent"), (np.ones(61 * 8000) / 2, "at most 60 s")]
)
def test_a_file_that_is_no_impulse_response_is_refused(tmp_path, samples, problem):
    soundfile.write(tmp_path / "room.wav", samples, 8000)
    with pytest.raises(SheepgoatError, match=problem):
        Condition("reverb", noise=(tmp_path / "room.wav",)).apply(np.ones(99), 8000, speaker="s", utterance="u")
