"""Measure what each part of the relation model is worth on CDR, with given entities.

Each run trains for eight epochs on the 500 training abstracts, and is calibrated and scored on
the 500 development abstracts. It prints one line of JSON.
"""

import argparse
import json
import time
from typing import Any, NamedTuple

from common import ROOT, cdr
from loop import relations_only, training_steps

from spacy_relext import Record, calibrate, evaluate, read_records
from spacy_relext.formats import Report
from spacy_relext.training.corpus import make_example

EPOCHS = 8
MODEL = "components.relation_extractor.model"


class Variant(NamedTuple):
    """Changes to the two scorers' settings, or None to leave one out, and the extra data."""

    network: dict[str, Any] | None
    features: dict[str, Any] | None
    sources: tuple[str, ...] = ()


VARIANTS = {
    "first-order": Variant({"order": 1}, None),
    "alpha-0": Variant({"alpha": 0.0}, None),
    "alpha-0.2": Variant({"alpha": 0.2}, None),
    "alpha-1": Variant({"alpha": 1.0}, None),
    "no-pair-attention": Variant({"pair_attention": 0}, None),
    "no-pair-network": Variant({"pair_width": 0, "structure": False}, None),
    "features-plain": Variant(None, {"hierarchy": None, "rivalry": False}),
    "features-rivalry": Variant(None, {"hierarchy": None}),
    "features": Variant(None, {}),
    "both": Variant({}, {}),
    "weak": Variant({}, {}, ("chemdisgene",)),
    "statements": Variant({}, {}, ("chemdisgene", "statements")),
}


def run(variant: Variant, seed: int, sets: dict[str, list[Record]]) -> dict[str, Any]:
    base = relations_only({})
    model, batcher = (base.config.interpolate()[part] for part in ("components", "training"))
    model, batcher = model["relation_extractor"]["model"], batcher["batcher"]
    scorers = [
        model[name] | changes
        for name, changes in (("network", variant.network), ("features", variant.features))
        if changes is not None
    ]
    train = [r for r in sets["train"] if r.meta.get("source") in (None, *variant.sources)]
    shares = batcher["shares"]
    words = sum(len(base.make_doc(r.text)) * shares.get(r.meta.get("source"), 1) for r in train)
    nlp = relations_only(
        {
            f"{MODEL}.network": scorers[0],
            f"{MODEL}.features": scorers[1] if scorers[1:] else None,
            "training.max_steps": round(EPOCHS * words / batcher["words"]),
            "system.seed": seed,
        }
    )
    start = time.process_time()
    *_, averages = training_steps(nlp, [make_example(nlp, r, given_entities=True) for r in train])
    results: dict[str, Any] = {"seconds": round(time.process_time() - start)}
    with nlp.use_params(averages):
        calibrate(nlp, sets["dev"])
        for name in sorted(sets.keys() - {"train"}):
            scores = evaluate(nlp, sets[name], given_entities=True).to_json()
            results[name] = summary(scores["relations"]["by_mention"], name, len(sets[name]))
    return results


def summary(scores: dict[str, Any], name: str, documents: int) -> float | list[float]:
    """The percentage of statements right, or else F1 in all, within and across sentences."""
    if name.startswith(("induces", "denies")):
        return round(100 * (1 - (scores["micro"]["fp"] + scores["micro"]["fn"]) / documents), 1)
    parts = ("micro", "within_sentence", "across_sentences")
    return [round(100 * scores[part]["f"], 1) for part in parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--test", action="store_true", help="also score CDR's test set")
    arguments = parser.parse_args()
    records = cdr("train")
    sets = {
        name: list(read_records(ROOT / f"corpus/cdr/{name}.jsonl", report=Report()))
        for name in ("recent_dev", "induces_dev", "denies_dev")
    }
    held_out = {record.id for record in sets["recent_dev"]}
    extra = [r for r in records if "source" in r.meta and r.id not in held_out]
    own = [record for record in records if "source" not in record.meta]
    sets |= {"train": own[:500] + extra, "dev": own[500:] + cdr("dev")}
    if arguments.test:
        sets["test"] = cdr("test")
    for name in arguments.variants:
        for seed in arguments.seeds:
            print(json.dumps({name: seed} | run(VARIANTS[name], seed, sets)), flush=True)


if __name__ == "__main__":
    main()
