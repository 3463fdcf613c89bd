"""A Hugging Face CTC checkpoint as a recogniser."""

from __future__ import annotations

import sys
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sheepgoat.adaptation.neural import DEFAULT_METHOD, METHODS, check_method
from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.ctc.checkpoint import PACKAGES, Checkpoint
from sheepgoat.storage.outputs import OutputFile, OutputFolder
from sheepgoat.systems.recognizer import NEUTRAL_FAMILIES, Method, Recognizer
from sheepgoat.systems.setting import Adaptation

if TYPE_CHECKING:
    from sheepgoat.recognition.ctc.model import CtcModel
    from sheepgoat.systems.ctc.passes import CtcPasses

EXPORTED = "parameters.safetensors"
CTC_METHODS = tuple(
    Method(name, one.description, "tuned weights", "no" if one.per_utterance else "safetensors file")
    for name, one in sorted(METHODS.items(), key=lambda pair: pair[0] != DEFAULT_METHOD)
)
_EXPORT = OutputFile("a speaker's parameters", rb'.{8}\{"__metadata__":\{[^}]*"adapted_by":"sheepgoat"')
_BYTES_BESIDE_WEIGHTS = 2**30


@dataclass(frozen=True)
class CtcRecognizer(Recognizer):
    """A `checkpoint` that is decoded greedily or under the n-gram model `lm`, on `device` (default: a GPU if any)."""

    checkpoint: Checkpoint
    lm: Path | None = None
    device: str | None = None

    methods = CTC_METHODS
    families = (*NEUTRAL_FAMILIES, "frames", "spelling", "perturbation", "training", "judge")
    merges = True
    word_scorer = "ctc"
    packages = PACKAGES

    def load(self) -> CtcModel:
        return _loaded(self.checkpoint, self.device, self.name)

    @cached_property
    def name(self) -> str:
        return f"ctc:{self.checkpoint.digest()[:12]}"

    @property
    def worker_bytes(self) -> int:  # type: ignore[override]
        """Gradients take about as much again as the weights. A GPU is for one worker alone."""
        from sheepgoat.recognition.ctc.model import choose_device

        on_gpu = choose_device(self.device).type == "cuda"
        return sys.maxsize if on_gpu else 2 * self.checkpoint.size_bytes + _BYTES_BESIDE_WEIGHTS

    @property
    def cpu_seconds_per_second(self) -> float:  # type: ignore[override]
        return 0.25 + self.checkpoint.size_bytes / 4e9

    def passes(self, **fields: Any) -> CtcPasses:
        from sheepgoat.systems.ctc.passes import CtcPasses

        return CtcPasses(self, **fields, model=self.load(), lm=self.lm)

    def settings(self, adaptation: Adaptation) -> dict[str, object]:
        from sheepgoat.recognition.sphinx.native import BUNDLED_LM, name_of

        check_method(adaptation.method, supervised=adaptation.supervised)
        return super().settings(adaptation) | {
            "language_model": name_of(self.lm, BUNDLED_LM) if self.lm else "none",
            "search": "beam" if self.lm else "greedy",
        }

    def learns_from_references(self, method: str) -> bool:
        return check_method(method).supervised

    def unknown_words(self, words: Collection[str]) -> list[str]:
        """A CTC model can write any word whose letters it has."""
        vocabulary = self.load().vocabulary
        letters = set(
            "".join(vocabulary.texts[n] for n in range(len(vocabulary.texts)) if n not in vocabulary.special).lower()
        )
        return [word for word in words if not letters.issuperset(word.lower())]

    def check_export(self, method: str | None, folder: Path) -> None:
        if method is not None and check_method(method).per_utterance:
            raise SheepgoatError(f"{method} adapts to each utterance anew, so a speaker has no parameters to export")
        OutputFolder("an export", (EXPORTED,), {EXPORTED: _EXPORT}, shared=True).check(folder)

    def remove_export(self, folder: Path) -> None:
        (folder / EXPORTED).unlink(missing_ok=True)


@lru_cache(maxsize=2)  # the model that is measured, and one that gives its references
def _loaded(checkpoint: Checkpoint, device: str | None, _name: str) -> CtcModel:
    return checkpoint.load(device)
