"""Score the concept linker on gold mentions, at several thresholds."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from chemdisgene import read_abstracts

from spacy_relext import Record, read_records
from spacy_relext.linking.linker import Linker, gold_ids
from spacy_relext.linking.table import read_names


def score(linker: Linker, records: list[Record], threshold: float) -> dict[str, Counter[str]]:
    """Count by type the mentions that have a gold id, those linked, and those linked rightly."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        spans = sorted({(m.start, m.end, entity.label) for entity, m in record.mentions()})
        guesses = dict(zip(spans, linker.link(record.text, spans, threshold), strict=True))
        for span, kb_id in gold_ids(record).items():
            counts[span[2]].update(all=1, linked=bool(guesses[span]), right=guesses[span] == kb_id)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path, help="the table of names")
    parser.add_argument("train", type=Path, help="records to learn from")
    parser.add_argument("dev", type=Path, help="records to score on")
    parser.add_argument("--chemdisgene", type=Path, help="its folder, to learn weak names from")
    args = parser.parse_args()
    weak = read_abstracts(args.chemdisgene) if args.chemdisgene else ()
    linker = Linker.build(read_names(args.names), [*read_records(args.train), *weak])
    dev = list(read_records(args.dev))
    for threshold in (0.1, 0.3, 0.5, 1.0):
        for label, count in sorted(score(linker, dev, threshold).items()):
            print(
                f"threshold {threshold}, {label}: {count['right'] / count['all']:.1%} of "
                f"{count['all']:,} right, precision {count['right'] / max(count['linked'], 1):.1%}"
            )
