"""The page that shows where an evaluated pipeline goes wrong."""

from collections import Counter, defaultdict

from ..records.json_form import Json
from ..scoring import Counts, Evaluation
from ..scoring.curves import Curve
from ..scoring.mistakes import Instead, Mistake, Mistakes
from ..scoring.tables import Table, score_tables
from ..text.excerpts import excerpt, name_of
from .comparison import UNLISTED
from .left_out import LeftOut
from .page import Page, fill

# Distances from this one up share a row.
_FAR = 4
# A curve keeps a point once it has moved this far, so its size is bounded.
_RESOLUTION = 0.004


def render_report(evaluation: Evaluation, *, title: str = "Error report") -> Page:
    """Show an evaluation's scores, curves, confusions and most confident mistakes."""
    scores, mistakes = evaluation.to_json(), evaluation.mistakes
    first, *others = score_tables(scores)
    html = fill(
        "report",
        title=title,
        scores=scores,
        tables=[first, _by_distance(evaluation), *others],
        curves=_curves(evaluation),
        bins=[each for each in evaluation.calibration.bins if each.count],
        left_out=_left_out(evaluation),
        matrix=_matrix(mistakes),
        false_alarms=[_example(mistake, "the gold has") for mistake in mistakes.false_alarms],
        misses=[_example(mistake, "predicted") for mistake in mistakes.misses],
        unscored=[_example(mistake, "predicted") for mistake in mistakes.unscored],
    )
    return Page(html)


def _left_out(evaluation: Evaluation) -> list[str]:
    left_out = LeftOut()
    left_out.add(
        "Documents that are not scored, since they have no relation annotation",
        [None] * evaluation.unannotated,
    )
    left_out.add(
        f"Relations that are not scored, since {UNLISTED}", evaluation.mistakes.unjudged.elements()
    )
    return left_out.sentences()


def _by_distance(evaluation: Evaluation) -> Table:
    rows: defaultdict[int, Counts] = defaultdict(Counts)
    for distance, counts in evaluation.by_mention.per_distance.items():
        if distance is not None:
            rows[min(distance, _FAR)] += counts
    names = {0: "same sentence", 1: "1 sentence apart", _FAR: f"{_FAR} or more apart"}
    group = {names.get(n, f"{n} sentences apart"): rows[n].to_json() for n in sorted(rows)}
    return Table("Relations by distance", [group])


def _curves(evaluation: Evaluation) -> list[Json]:
    scores = evaluation.by_mention
    curves = [
        _curve(label, curve, scores.per_label.get(label, Counts()))
        | {"threshold": evaluation.thresholds.get(label)}
        for label, curve in sorted(evaluation.curves.items())
        if curve.gold
    ]
    if len(curves) > 1:
        everything = Curve.of_all(evaluation.curves.values())
        curves.insert(0, _curve("All labels", everything, scores.micro) | {"threshold": None})
    return curves


def _curve(name: str, curve: Curve, in_force: Counts) -> Json:
    points: list[tuple[float, float]] = []
    last = None
    for _, counts in curve.points():
        last = (counts.r, counts.p)
        if not points or abs(last[0] - points[-1][0]) + abs(last[1] - points[-1][1]) > _RESOLUTION:
            points.append(last)
    if last:
        points = [(0, points[0][1]), *points, last]
    return {"name": name, "points": points, "in_force": in_force}


def _matrix(mistakes: Mistakes) -> Json:
    confusion = mistakes.confusion
    used = {side for pair in confusion for side in pair} | {Instead.NOTHING}
    labels = sorted(side for side in used if isinstance(side, str))
    totals: Counter[str | Instead] = Counter()
    for (gold, _), count in confusion.items():
        totals[gold] += count
    columns: list[str | Instead] = [*labels, *(instead for instead in Instead if instead in used)]
    cells = {
        cell: {
            "id": f"cell-{number}",
            "count": confusion[cell],
            "share": confusion[cell] / totals[cell[0]],
            "examples": [_example(mistake, "predicted") for mistake in examples],
        }
        for number, (cell, examples) in enumerate(mistakes.examples.items())
    }
    return {"rows": [*labels, Instead.NOTHING], "columns": columns, "cells": cells}


def _example(mistake: Mistake, other_side: str) -> Json:
    record, relation = mistake.record, mistake.relation
    entities = record.entities or []
    notes = {
        Instead.NOTHING: "",
        Instead.NO_ENTITY: "an entity was not found",
        Instead.REVERSED: f"{other_side} the other direction",
    }
    instead = mistake.instead
    head, tail = entities[relation.head], entities[relation.tail]
    note = notes[instead] if isinstance(instead, Instead) else f"{other_side} {instead}"
    return {
        "document": record.id,
        "head": name_of(record, head),
        "tail": name_of(record, tail),
        "label": relation.label,
        "symmetric": relation.symmetric,
        "score": mistake.score,
        "note": note if head.mentions and tail.mentions else "an entity has no mention",
        "excerpt": excerpt(record, relation),
        "has_bridge": bool(relation.evidence and relation.evidence.bridge),
    }
