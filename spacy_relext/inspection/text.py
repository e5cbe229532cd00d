"""An inspection as text for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..text.columns import text_table
from .inspecting import Inspection
from .problems import Problem
from .statistics import LabelStatistics, Statistics

_WIDTH = 100
_SHOWN_TYPES, _SHOWN_TYPE_PAIRS, _SHOWN_DISTANCES = 15, 3, 6
_CAUSES = {
    "no_mention": "an entity has no mention",
    "self_relation": "an entity relates to itself",
    "unseen": "label and types not seen in training",
    "max_sentences": "further apart than max_sentences",
    "window": "in no one window",
}


def sections(inspection: Inspection, *, verbose: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each heading with its text. Long lists are cut short unless `verbose`."""
    train = inspection.train
    yield "Entity types", _entity_types(train, verbose)
    yield "Labels", _labels(train, inspection.symmetric, verbose)
    yield "Distance between a relation's nearest mentions", _distances(train)
    if inspection.reasons:
        yield "What `init` would choose", format_reasons(inspection.reasons)
    yield "Candidates", _candidates(train)
    if inspection.dev:
        yield "Candidates in the dev data", _candidates(inspection.dev)
    yield "Problems", "\n\n".join(map(_problem, inspection.problems.values())) or "None found."


def format_reasons(reasons: Mapping[str, str]) -> str:
    width = max(map(len, reasons)) + 2
    return "\n".join(_wrap(reason, f"{topic}:".ljust(width)) for topic, reason in reasons.items())


def _entity_types(statistics: Statistics, verbose: bool) -> str:
    shown = statistics.entities.most_common(None if verbose else _SHOWN_TYPES)
    rows = [(name, f"{count:,}", f"{statistics.mentions[name]:,}") for name, count in shown]
    table = text_table(("type", "entities", "mentions"), rows)
    return "\n".join([table, *_more(len(statistics.entities) - len(shown), "")])


def _labels(statistics: Statistics, symmetric: Sequence[str], verbose: bool) -> str:
    labels = sorted(statistics.labels.items(), key=lambda item: (-item[1].count, item[0]))
    labels = [(name, label) for name, label in labels if label.count]
    rows = [
        (
            name,
            f"{label.count:,}",
            _share(label.count, statistics.relations),
            _share(label.count - label.unreachable, label.candidates),
            _share(label.across_sentences, label.count),
            _share(label.count - label.unreachable, label.count),
        )
        for name, label in labels
    ]
    header = ("label", "relations", "share", "of candidates", "across sentences", "highest recall")
    lines = [text_table(header, rows), "", "The entity types that each label joins:"]
    for name, label in labels:
        lines += [name, *_type_pairs(label, "<->" if name in symmetric else "->", verbose)]
    if statistics.negatives:
        lines.append(
            f"Pairs marked as unrelated, which train as negatives: {statistics.negatives:,}"
        )
    return "\n".join(lines)


def _type_pairs(label: LabelStatistics, arrow: str, verbose: bool) -> list[str]:
    shown = label.type_pairs.most_common(None if verbose else _SHOWN_TYPE_PAIRS)
    lines = [f"    {head} {arrow} {tail}: {count:,}" for (head, tail), count in shown]
    return lines + _more(len(label.type_pairs) - len(shown), "    ")


def _distances(statistics: Statistics) -> str:
    total = statistics.sentence_distances.total()
    if not total:
        return "No relation has mentions at both ends."
    buckets: Counter[int] = Counter()
    for distance, count in statistics.sentence_distances.items():
        buckets[min(distance, _SHOWN_DISTANCES)] += count
    rows, running = [], 0
    for distance, count in sorted(buckets.items()):
        running += count
        name = f"{distance} or more" if distance == _SHOWN_DISTANCES else str(distance)
        rows.append((name, f"{count:,}", _share(count, total), _share(running, total)))
    tokens = sorted(statistics.token_distances.elements())
    summary = (
        f"In tokens: median {tokens[total // 2]:,}, 95th percentile "
        f"{tokens[total * 95 // 100]:,}, greatest {tokens[-1]:,}."
    )
    return f"{text_table(('sentence breaks', 'relations', 'share', 'so far'), rows)}\n{summary}"


def _candidates(statistics: Statistics) -> str:
    total, reached = statistics.relations, statistics.relations - statistics.losses.total()
    return "\n".join(
        [
            f"Documents: {statistics.documents:,}. Tokens: {statistics.tokens:,}. "
            f"Candidate pairs: {statistics.candidates:,}.",
            f"Highest recall that the candidates allow: {_share(reached, total)} "
            f"({reached:,} of {total:,} relations).",
            *(f"    {_CAUSES[name]}: {count:,}" for name, count in statistics.losses.most_common()),
        ]
    )


def _problem(problem: Problem) -> str:
    examples = [f"    {example}" for example in problem.examples]
    return "\n".join(
        [f"{problem.title}: {problem.count:,}", *examples, _wrap(problem.advice, "  > ")]
    )


def _share(part: int, whole: int) -> str:
    """Only all is shown as 100%."""
    if not whole:
        return "-"
    return f"{part / whole if part >= whole else min(part / whole, 0.999):.1%}"


def _more(count: int, indent: str) -> list[str]:
    return [f"{indent}and {count:,} more (--verbose lists them)"] if count else []


def _wrap(text: str, opening: str) -> str:
    indents: dict[str, Any] = {"initial_indent": opening, "subsequent_indent": " " * len(opening)}
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False, **indents)
