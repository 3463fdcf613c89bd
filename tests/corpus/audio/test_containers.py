import av
import numpy as np
import pytest
import soundfile

from sheepgoat import SheepgoatError, Utterance, read_corpus
from sheepgoat.corpus.audio import containers
from sheepgoat.corpus.audio.pieces import read_pieces
from sheepgoat.corpus.audio.reading import read_audio

RATE = 48000
TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(4 * RATE) / RATE)).astype(np.float32)


def encode(path, codec, samples=TONE, *, video=False, late=0, options=None):
    samples = np.atleast_2d(samples)
    layout = ("mono", "stereo")[len(samples) - 1]
    with path.open("wb") as file, av.open(file, "w", options=options) as container:
        sound = container.add_stream(codec, RATE, layout=layout, bit_rate=64000) if codec else None
        if video:
            picture = container.add_stream("mpeg4", 5, width=32, height=32)
            container.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")) + picture.encode())
        if sound:
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.sample_rate, frame.pts = RATE, late * RATE
            container.mux(sound.encode(frame) + sound.encode())
    return Utterance("u", "s", path)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.m4a", "aac"),
        ("a.aac", "aac"),
        ("a.webm", "libopus"),
        ("a.wma", "wmav2"),
        ("a.mp4", "aac"),
        ("b:c.mkv", "aac"),
    ],
)
def test_a_container_gives_its_sound(tmp_path, name, codec):
    encode(tmp_path / name, codec, video=name.endswith(("mp4", "mkv")))
    (utterance,) = read_corpus(tmp_path).utterances
    samples = read_audio(utterance, 16000)
    assert len(samples) / 16000 == pytest.approx(4, abs=0.1)
    assert np.abs(np.fft.rfft(samples[16000:32000])).argmax() == 440
    assert samples[16000:32000].std() == pytest.approx(TONE.std(), rel=0.1)


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    utterance = encode(tmp_path / "a.mkv", "aac")
    content = utterance.audio.read_bytes()
    assert b"Lavf" in content
    utterance.audio.write_bytes(content.replace(b"Lavf", "café".encode("latin-1")))
    assert len(read_audio(utterance, 16000)) / 16000 == pytest.approx(4, abs=0.1)


def test_amr_is_read(tmp_path):
    """PyAV may come without an AMR encoder. A frame of mode 7 is a header byte and 31 more, and lasts 20 ms."""
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(31)) * 100)
    assert len(read_audio(read_corpus(tmp_path / "a.amr").utterances[0], 8000)) == 16000


def test_sound_that_starts_after_the_picture_keeps_its_time(tmp_path):
    samples = read_audio(encode(tmp_path / "a.mkv", "aac", video=True, late=2), 16000)
    assert np.flatnonzero(np.abs(samples) > 0.1)[0] / 16000 == pytest.approx(2, abs=0.05)


def test_a_call_is_decoded_once_for_all_its_pieces(tmp_path, monkeypatch):
    opened, decode = [], containers.DecodedAudio._decode
    monkeypatch.setattr(containers.DecodedAudio, "_decode", lambda *given: opened.append(1) or decode(*given))
    first = np.arange(len(TONE)) < len(TONE) / 2
    encode(tmp_path / "call.m4a", "aac", np.array([TONE * first, TONE * ~first]))
    corpus = read_corpus(tmp_path / "call.m4a")
    assert [speaker.id for speaker in corpus.speakers] == ["call-A", "call-B"]
    assert len([piece.samples() for one in corpus.utterances for piece, _ in read_pieces(one, 16000, 1)]) > 4
    assert len(opened) == 1


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus")])
def test_a_cut_file_is_reported(tmp_path, name, codec):
    utterance = encode(tmp_path / name, codec, options={"movflags": "frag_keyframe"} if codec == "aac" else None)
    utterance.audio.write_bytes(utterance.audio.read_bytes()[:12000])
    with pytest.raises(SheepgoatError, match=f"{name}: .*(truncated|damaged)"):
        read_audio(utterance, 16000)


def test_a_video_without_sound_is_reported(tmp_path):
    with pytest.raises(SheepgoatError, match="holds no sound"):
        read_audio(encode(tmp_path / "a.mp4", None, video=True), 16000)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m4a", "ffconcat version 1.0\nfile other.wav\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.aac\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    soundfile.write("other.wav", TONE, RATE)
    encode(tmp_path / "other.aac", "aac")
    (tmp_path / name).write_text(text)
    with pytest.raises(SheepgoatError, match="cannot be read"):
        read_audio(Utterance("u", "s", tmp_path / name), 16000)
