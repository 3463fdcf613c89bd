"""Warnings of what was left out, kept short however much that is."""

import logging
from collections.abc import Iterable

SHOWN = 10

_log = logging.getLogger(__name__)


def warn_of(problems: Iterable[object], rest: str = "") -> None:
    """Log the first few problems and count the others. `rest` says where to find those."""
    found = list(problems)
    for problem in found[:SHOWN]:
        _log.warning("%s", problem)
    if len(found) > SHOWN:
        _log.warning("and %d more problems%s", len(found) - SHOWN, rest and f"; {rest}")
