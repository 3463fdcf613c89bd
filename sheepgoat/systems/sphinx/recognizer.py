"""A Sphinx acoustic model, dictionary and language model as a recogniser."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from sheepgoat.adaptation.gmm import export
from sheepgoat.adaptation.gmm.chains import check_method
from sheepgoat.adaptation.gmm.methods import METHODS, check_exports
from sheepgoat.adaptation.gmm.speech import MAX_PIECE_SECONDS
from sheepgoat.adaptation.gmm.targets import TARGETS
from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.sphinx.decoder import Decoder, shared_decoder
from sheepgoat.storage.cache import digest, file_digest
from sheepgoat.systems.choice import System, recognizer_of
from sheepgoat.systems.recognizer import NEUTRAL_FAMILIES, Method, Recognizer
from sheepgoat.systems.setting import Adaptation, check_choice
from sheepgoat.systems.sphinx.passes import SECOND_PASSES, SphinxPasses

_AFTER_PHONE_LOOP = " after a phone loop"


@dataclass(frozen=True)
class SphinxRecognizer(Recognizer):
    """The fields are those of `System`."""

    hmm: Path | None = None
    lm: Path | None = None
    dictionary: Path | None = None
    search: str = "fast"
    phone_loop_first: bool = False

    methods = tuple(Method(m.name, m.description, m.decoded, m.export.value, m.needs) for m in METHODS.values())
    max_piece_seconds = MAX_PIECE_SECONDS
    families = (*NEUTRAL_FAMILIES, "transform", "lattice", "loop", "rescoring", "probe", "judge")
    packages = ("pocketsphinx",)
    cpu_seconds_per_second = 0.1
    adapts_before_deciding = merges = True
    word_scorer = "sphinx"

    def load(self) -> Decoder:
        return shared_decoder(self.hmm, self.lm, self.dictionary, self.search)

    @property
    def name(self) -> str:
        return self.load().model.name

    @property
    def sample_rate(self) -> int:  # type: ignore[override]
        return self.load().model.front_end.samprate

    @property
    def digest(self) -> str:
        return digest([self.load().digest, repr(self.phone_loop_first)])

    def passes(self, **fields: Any) -> SphinxPasses:
        return SphinxPasses(self, **fields, decoder=self.load(), phone_loop_first=self.phone_loop_first)

    def settings(self, adaptation: Adaptation) -> dict[str, object]:
        check_method(adaptation.method, supervised=adaptation.supervised)
        check_choice("targets", adaptation.targets, TARGETS)
        check_choice("second pass", adaptation.second_pass, SECOND_PASSES)
        if adaptation.supervised and adaptation.targets != "best":
            raise SheepgoatError(
                f"supervised adaptation takes its targets from the reference, not from {adaptation.targets!r}"
            )
        return {
            "acoustic_model": self.name,
            **self.load().file_names,
            "second_pass": adaptation.second_pass,
            "search": self.search,
            "targets": adaptation.targets + _AFTER_PHONE_LOOP * self.phone_loop_first,
            "scope": adaptation.scope,
            "iterations": adaptation.iterations,
            "bank": f"file:{file_digest(adaptation.bank)[:12]}" if adaptation.bank else "built-in",
        }

    def for_gate(self, learned: Mapping[str, Any]) -> Self:
        return replace(self, phone_loop_first=True) if learned.get("targets", "").endswith(_AFTER_PHONE_LOOP) else self

    def unknown_words(self, words: Collection[str]) -> list[str]:
        dictionary = self.load().dictionary
        return [word for word in words if not dictionary.pronunciations(word)]

    def check_export(self, method: str | None, folder: Path) -> None:
        if method is not None:
            check_exports(method)
        export.check_export(folder)

    def remove_export(self, folder: Path) -> None:
        export.remove_export(folder)
        (folder / export.MARK).unlink(missing_ok=True)


def sphinx_only(system: System | Recognizer | None, purpose: str) -> SphinxRecognizer:
    """The recogniser that a `system` argument stands for, where no other kind serves the `purpose`."""
    if not isinstance(recognizer := recognizer_of(system), SphinxRecognizer):
        raise SheepgoatError(f"{purpose} needs a Sphinx model")
    return recognizer
