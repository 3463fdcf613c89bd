"""Measure the speakers that a built-in gate learns from. Stop it at any time; the same command goes on.

    python -m studies.gate.measure GATE CORPORA WORK

Each finished shard leaves its tables, without any transcript, in tables/GATE.
"""

from sheepgoat.predictor.measure import measure
from sheepgoat.storage.tables import write_table
from studies.gate.build import HERE
from studies.gate.shards import SETUPS, options, parse_arguments, shards


def main():
    arguments = parse_arguments(__doc__)
    for shard in shards(arguments.corpora, SETUPS[arguments.gate]):
        tables = HERE / "tables" / arguments.gate / shard.name
        if (tables / "speakers.csv").exists():
            continue
        run = measure(shard.group, arguments.work / arguments.gate / shard.name, **options(shard, arguments))
        if run.speakers["speaker"].nunique() < len(shard.group.speakers):
            raise SystemExit(f"{shard.name}: some speakers were not measured; see its skipped.csv")
        tables.mkdir(parents=True, exist_ok=True)
        write_table(run.utterances.drop(columns=["reference", "before", "after"]).round(4), tables / "utterances.csv")
        write_table(run.speakers.round(6), tables / "speakers.csv")
        print(shard.name, len(run.speakers), "rows", flush=True)


if __name__ == "__main__":
    main()
