"""Write the tables of docs/results.md and docs/cells.md from the study's tables and decisions.

    python -m studies.gate.analyse [PART...] [--work WORK] [--cache FOLDER]

Each part prints its table, and writes it in the page that has its markers. The parts `words` and `nesting` need what
measure.py and judge.py left in WORK, since the words are not committed.
"""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from scripts.pages import DOCS, markdown, publish
from studies.gate.controls import curve, shuffled
from studies.gate.features import ablation, alone, paper
from studies.gate.gains import auto, risk, transcribing, transcribing_cells
from studies.gate.levels import utterances, words
from studies.gate.model_labels import model_labels
from studies.gate.nesting import nesting
from studies.gate.predictions import Study
from studies.gate.skill import budget, cells, headline
from studies.gate.transfer import transfer

PAGES = ("results.md", "cells.md")
OF_ALL = (transcribing, transcribing_cells, headline, cells, budget, auto, risk, transfer, model_labels, nesting)
OF_FIRST = (paper, alone, ablation, curve, shuffled, utterances, words)
"""These are about Sphinx with `mllr`, the setting of the core paper."""
PARTS = {part.__name__: part for part in (*OF_ALL, *OF_FIRST)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default the pages'")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--cache", type=Path, help="keep predictions here; empty it when the code or tables change")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no part {', '.join(unknown)}")
    studies = Study.all(arguments.work, arguments.cache)
    pages = {name: page for page in PAGES for name in PARTS if f"<!-- {name} -->" in (DOCS / page).read_text("utf-8")}
    with threadpool_limits(1):
        for name in arguments.parts or pages:
            if rows := list(PARTS[name](studies if PARTS[name] in OF_ALL else studies[0])):
                publish(pages.get(name, PAGES[0]), name, markdown(rows))


if __name__ == "__main__":
    main()
