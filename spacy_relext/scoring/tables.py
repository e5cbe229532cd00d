"""An evaluation's scores as titled rows, for the terminal and for the report."""

from dataclasses import dataclass

from ..records.json_form import Json

_SPLITS = {
    "within_sentence": "within a sentence",
    "across_sentences": "across sentences",
    "no_mention": "an entity has no mention",
}


@dataclass(frozen=True, slots=True)
class Table:
    """Groups of named scores. A table that would hold only zeros has a note instead."""

    title: str
    groups: list[dict[str, Json]]
    note: str = ""


def score_tables(scores: Json) -> list[Table]:
    """Lay out what `Evaluation.to_json` gives."""
    relations, entities = scores["relations"], scores["entities"]
    tables = [Table("Relations by mention", _groups(relations["by_mention"]), _trust(scores))]
    if strict := relations["strict"]:
        tables.append(Table("Relations by exact span and type", _groups(strict)[:1]))
    if by_id := relations["by_id"]:
        left_out = by_id["predictions_without_ids"]
        note = f"Predictions left out for lack of ids: {left_out:,}." if left_out else ""
        groups = _groups(by_id) if _predicts(by_id) or not left_out else []
        tables.append(Table("Relations by id", groups, note))
    if entities["by_span"]:
        tables.append(Table("Entities by exact span", _groups(entities["by_span"])))
    if entities["by_id"] and _predicts(entities["by_id"]):
        tables.append(Table("Entities by id", _groups(entities["by_id"])))
    return tables


def _trust(scores: Json) -> str:
    notes = []
    if interval := scores["f_interval"]:
        low, high = (f"{100 * end:.1f}" for end in interval)
        notes.append(
            f"On other documents like these, expect F1 from {low} to {high} (95% interval)."
        )
    if rule := scores["trivial_rule"]:
        notes.append(f"The best trivial rule, to link {rule['rule']}, gets {100 * rule['f']:.1f}.")
        if rule["f"] and rule["f"] >= scores["relations"]["by_mention"]["micro"]["f"]:
            notes.append("The model does not beat it.")
    return " ".join(notes)


def _groups(scores: Json) -> list[dict[str, Json]]:
    averages = {"micro average": scores["micro"], "macro average": scores["macro"]}
    splits = {
        name: scores[key]
        for key, name in _SPLITS.items()
        if key in scores and (key != "no_mention" or _predicts_or_misses(scores[key]))
    }
    return [group for group in (averages, scores["per_label"], splits) if group]


def _predicts(scores: Json) -> bool:
    return bool(scores["micro"]["tp"] + scores["micro"]["fp"])


def _predicts_or_misses(counts: Json) -> bool:
    return bool(counts["tp"] + counts["fp"] + counts["fn"])
