import shutil
import subprocess
import sys

import pytest

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.ctc import checkpoint
from sheepgoat.recognition.ctc.checkpoint import find_checkpoint
from tests.tiny_ctc import checkpoint_folder, plain_transformers


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(checkpoint_folder("wav2vec2"), tmp_path / "model")


def test_the_digest_follows_the_content_and_reads_the_weights_once(folder, monkeypatch):
    digests, read, original = [find_checkpoint(folder).digest()], [], checkpoint.file_digest
    assert digests == [find_checkpoint(checkpoint_folder("wav2vec2")).digest()]
    monkeypatch.setattr(checkpoint, "file_digest", lambda path: read.append(path.name) or original(path))
    assert digests == [find_checkpoint(folder).digest()]
    assert "model.safetensors" not in read
    for name in ("vocab.json", "model.safetensors"):
        (folder / name).write_bytes((folder / name).read_bytes()[:-1] + b"!")
        digests.append(find_checkpoint(folder).digest())
    assert len(set(digests)) == 3


def test_the_size_is_that_of_the_loaded_weights_whatever_their_files(folder):
    expected = sum(value.nbytes for value in plain_transformers(folder)[0].state_dict().values())
    assert find_checkpoint(folder).size_bytes == expected
    (folder / "model.safetensors").unlink()
    plain_transformers(checkpoint_folder("wav2vec2"))[0].half().save_pretrained(folder, max_shard_size="5KB")
    assert len(find_checkpoint(folder).weight_files) > 1
    assert find_checkpoint(folder).size_bytes == expected


def test_pickled_and_damaged_weights_are_refused(folder):
    (folder / "model.safetensors").write_bytes(b"version https")
    with pytest.raises(SheepgoatError, match="damaged"):
        _ = find_checkpoint(folder).size_bytes
    with pytest.raises(SheepgoatError, match="cannot be loaded"):
        find_checkpoint(folder).load()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(SheepgoatError, match=r"no model\.safetensors"):
        find_checkpoint(folder)


def test_only_a_model_that_is_not_cached_is_downloaded(folder, monkeypatch):
    def download(name, **_):
        raise OSError("offline")

    cached = {"some/model": str(folder / "config.json")}
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda name, _: cached.get(name))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert find_checkpoint("some/model").folder == folder
    with pytest.raises(SheepgoatError, match=r"other/model: not a folder.*offline"):
        find_checkpoint("other/model")


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SheepgoatError, match=r"sheepgoat\[neural\]"):
        find_checkpoint(tmp_path)


def test_what_the_rest_of_the_package_imports_does_not_import_pytorch():
    modules = ("recognition.ctc.checkpoint", "recognition.ctc.beam", "adaptation.neural", "features.ctc.frames")
    code = "".join(f"import sheepgoat.{name}; " for name in modules) + "import sys; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
