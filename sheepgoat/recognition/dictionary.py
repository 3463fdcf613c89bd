"""The pronouncing dictionary and the model's filler words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import count
from pathlib import Path

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.model import AcousticModel

SILENCES = ("<s>", "</s>", "<sil>")


@cache
def spelling(entry: str) -> str:
    """The word of a dictionary entry: `the` for `the(2)`."""
    return re.sub(r"(?<=.)\(\d+\)$", "", entry) if entry.endswith(")") else entry


class Dictionary(Mapping[str, tuple[str, ...]]):
    """The phones of each entry, such as `the` or `the(2)`. Fillers are entries too; `garbage` stands for any speech."""

    def __init__(self, path: Path, model: AcousticModel) -> None:
        self.path = path
        self._phone_ids = {name: index for index, name in enumerate(model.phones.names)}
        noises = model.folder / "noisedict"
        self.fillers = dict.fromkeys(SILENCES, "SIL") | (_read_entries(noises) if noises.exists() else {})
        self._entries = _read_entries(path) | self.fillers
        if len(self._entries) == len(self.fillers):
            raise SheepgoatError(f"{path}: the dictionary has no words")
        self.garbage = "[SPEECH]" if "[SPEECH]" in self.fillers else list(self.fillers)[-1]
        strangers = set(" ".join(self._entries.values()).split()) - set(self._phone_ids)
        if strangers:
            word = next(entry for entry, phones in self._entries.items() if strangers & set(phones.split()))
            raise SheepgoatError(
                f"{path}: the entry {word!r} has a phone that the acoustic model lacks "
                f"(it lacks {', '.join(sorted(strangers)[:8])})"
            )

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __getitem__(self, entry: str) -> tuple[str, ...]:
        return tuple(self._entries[entry].split())

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def lines(self, entries: Iterable[str]) -> Iterator[str]:
        """These entries, but for fillers, for PocketSphinx, which would silently drop a line that has a comment."""
        return (f"{entry} {self._entries[entry]}" for entry in entries if entry not in self.fillers)

    def phone_ids(self, entry: str) -> list[int]:
        return [self._phone_ids[phone] for phone in self._entries[entry].split()]

    def pronunciations(self, word: str) -> list[str]:
        """The entries for `word`, in whichever case the dictionary writes it; none if it is unknown."""
        cases = (word, word.lower(), word.upper(), word.capitalize())
        found = [case for case in cases if case in self._entries][:1]
        for number in count(1):
            if found and (entry := f"{found[0]}({number})") in self._entries:
                found.append(entry)
            elif number > 1:
                break
        return found


def _read_entries(path: Path) -> dict[str, str]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise SheepgoatError(f"{path}: cannot read this dictionary as UTF-8 text: {error}") from error
    entries: dict[str, str] = {}
    early: dict[str, str] = {}  # PocketSphinx silently drops `the(2)` if it comes before `the`
    for number, line in enumerate(lines, 1):
        fields = line.partition(" #")[0].split()
        if not fields or line.startswith(("##", ";;")):
            continue
        if len(fields) == 1:
            raise SheepgoatError(f"{path}:{number}: the entry {fields[0]!r} has no phones")
        waits = fields[0].endswith(")") and spelling(fields[0]) not in entries
        (early if waits else entries).setdefault(fields[0], " ".join(fields[1:]))
    return entries | early
