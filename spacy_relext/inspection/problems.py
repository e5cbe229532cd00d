"""What will hurt training, and what to do about it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc

from ..formats.common.report import PLACES_SHOWN
from ..records import Entity, Record, Relation
from ..relations.label_scheme import LabelScheme
from ..text.sentences import sentence_starts
from .documents import Document
from .measures import answer, answers_by_pair, arguments, hidden_mentions, labelled_spans, text_key

_FEW_EXAMPLES = 20
_IMBALANCE = 30
# A direction this much rarer than its opposite is more likely a slip than a fact.
_SLIP = 10

# Each problem's name: what it counts, and the advice.
_KINDS = {
    "unannotated": (
        "Documents without relation annotation",
        'They teach nothing about relations. If they have none, say so: "relations": [] in JSONL.',
    ),
    "off_tokens": (
        "Mentions that start or end inside a token",
        "They are widened to whole tokens, and a recogniser can never match them exactly. Fix "
        "slips in the annotation; if it is a pattern, add a tokenizer rule.",
    ),
    "overlapping": (
        "Mentions that overlap a longer one",
        "doc.ents cannot hold them. When they are many, `init` has the recogniser find them too, "
        "in a span group. Given entities may overlap freely.",
    ),
    "repeated_relation": (
        "Relations listed twice",
        "Each is learned and scored once. Remove the copies if they should have had other labels.",
    ),
    "related_and_not": (
        "Pairs marked both as related and as unrelated",
        "Training takes them as related. Remove the wrong one of the two.",
    ),
    "both_directions": (
        "Pairs with one directed label in both directions",
        "If the label has no direction, name it with --symmetric. If it has, check the arrows.",
    ),
    "not_exclusive": (
        "Pairs with several relations, though the config makes labels exclusive",
        "At most one of each pair's can be found. Set `exclusive = false`.",
    ),
    "repeated_text": (
        "Documents that repeat an earlier text and its annotation",
        "They weigh double, so remove the copies. `init` keeps them on one side of its split.",
    ),
    "conflicting_text": (
        "Documents that repeat an earlier text with other annotation",
        "What one lists, the other teaches as absent. Merge them, or choose one: --annotator reads "
        "one person's work from Label Studio.",
    ),
    "dev_overlap": (
        "Dev documents whose text is in the training data",
        "They inflate dev scores and skew thresholds. Remove them from one side; `init --dev` "
        "removes them from the training data.",
    ),
    "always_related": (
        "Data in which every text has a relation",
        "A model that never saw a text without one will find relations in ordinary text that has "
        'none. Add some such texts with their entities, and "relations": [] in JSONL.',
    ),
    "not_in_dev": (
        "Labels with no example in the dev data",
        "They get neither a score nor a threshold of their own. Move some examples to dev.",
    ),
    "rare_label": (
        f"Labels with fewer than {_FEW_EXAMPLES} examples",
        "They will seldom be predicted. Annotate more, merge them into a broader label, or leave "
        "them out with `init --labels`.",
    ),
    "imbalance": (
        f"Labels over {_IMBALANCE} times rarer than the commonest",
        "If they matter as much as the others, try `rare_label_boost = 0.5` and watch macro F1.",
    ),
    "spelling": (
        "Labels or entity types that differ only in case or punctuation",
        "They are learned as different things. Rename them to one spelling.",
    ),
    "reversed": (
        "Type pairs that are usually the other way round",
        "These arrows may point the wrong way. If the label has no direction, use --symmetric.",
    ),
    "no_mention": (
        "Relations of an entity that has no mention",
        "They can only be missed. Annotate a mention of the entity, or correct its id.",
    ),
    "self_relation": (
        "Relations from an entity to itself",
        "They can only be missed, unless the proposer has `self_pairs = true`.",
    ),
    "unseen": (
        "Relations whose label and entity types never occur together in training",
        "They can only be missed. Add training examples of them, or correct their types.",
    ),
    "max_sentences": (
        "Relations between mentions further apart than `max_sentences`",
        "They can only be missed. Raise it with `init --max-sentences`, at the cost of more "
        "candidates.",
    ),
    "window": (
        "Relations whose entities share no window",
        "They can only be missed. Raise the proposer's `window` or `max_pairs`.",
    ),
}


@dataclass
class Problem:
    """One kind of problem: how often it occurs, and the first `examples` with their places."""

    title: str
    advice: str
    count: int = 0
    examples: list[str] = field(default_factory=list)


class Problems(dict[str, Problem]):
    """The problems found, by name."""

    def add(self, name: str, example: str) -> None:
        problem = self.setdefault(name, Problem(*_KINDS[name]))
        problem.count += 1
        if len(problem.examples) < PLACES_SHOWN:
            problem.examples.append(example)


Findings = Iterator[tuple[str, str]]


def describe(record: Record, relation: Relation) -> str:
    head, tail = ((record.entities or [])[index] for index in (relation.head, relation.tail))
    return f"{_name(record, head)} -{relation.label}-> {_name(record, tail)}"


def mention_problems(record: Record, doc: Doc) -> Findings:
    for start, end in sorted({span[:2] for span in labelled_spans(record)}):
        if doc.char_span(start, end) is None:
            whole = doc.char_span(start, end, alignment_mode="expand")
            yield "off_tokens", f"{_quote(record.text[start:end])} in {_quote(str(whole))}"
    for start, end, label in sorted(hidden_mentions(record)):
        yield "overlapping", f"{_quote(record.text[start:end])} ({label})"


def relation_problems(record: Record, symmetric: Collection[str], exclusive: bool) -> Findings:
    answers = answers_by_pair(record, symmetric)
    unrelated = {(r.head, r.tail) for r in record.relations or () if r.is_negative}
    if "relations" in record.partial:  # There, the two say that nothing else holds for the pair.
        unrelated.clear()
    seen: dict[frozenset[int], set] = defaultdict(set)
    for relation in record.positive_relations():
        pair, own = frozenset((relation.head, relation.tail)), answer(relation, symmetric)
        if own in seen[pair]:
            yield "repeated_relation", describe(record, relation)
            continue
        if (relation.label, relation.tail) in seen[pair]:
            yield "both_directions", describe(record, relation)
        if not seen[pair] and exclusive and len(answers[pair]) > 1:
            yield "not_exclusive", describe(record, relation)
        backwards = relation.label in symmetric and (relation.tail, relation.head) in unrelated
        if backwards or (relation.head, relation.tail) in unrelated:
            yield "related_and_not", describe(record, relation)
        seen[pair].add(own)


def repetition_problems(documents: Sequence[Document]) -> Findings:
    firsts: dict[str, Document] = {}
    for document in documents:
        first = firsts.setdefault(text_key(document.record.text), document)
        if first is not document:
            agrees = _annotation(first.record) == _annotation(document.record)
            name = "repeated_text" if agrees else "conflicting_text"
            yield name, f"{document.place} repeats {first.place}"


def split_problems(train: Sequence[Document], dev: Sequence[Document]) -> Findings:
    places = {text_key(document.record.text): document.place for document in train}
    for document in dev:
        if place := places.get(text_key(document.record.text)):
            yield "dev_overlap", f"{document.place} is {place}"
    train_labels, dev_labels = (
        {str(relation.label) for d in side for relation in d.record.positive_relations()}
        for side in (train, dev)
    )
    for label in sorted(train_labels - dev_labels):
        yield "not_in_dev", label


def label_problems(records: Sequence[Record], scheme: LabelScheme) -> Findings:
    annotated = [record for record in records if record.relations is not None]
    # A longer text has sentences without a relation.
    if all(r.positive_relations() for r in annotated) and _are_short(annotated):
        yield "always_related", f"all {len(annotated):,} annotated texts"
    commonest = max(scheme.counts)
    for count, label in sorted(zip(scheme.counts, scheme.labels, strict=True)):
        if count < _FEW_EXAMPLES:
            yield "rare_label", f"{label}: {count}"
        elif count * _IMBALANCE < commonest:
            yield "imbalance", f"{label}: {count:,} against {commonest:,}"
    for names in (scheme.labels, scheme.types):
        spellings = defaultdict(list)
        for name in names:
            spellings[name.casefold().translate(dict.fromkeys(map(ord, " _-.")))].append(name)
        yield from (("spelling", repr(same)) for same in spellings.values() if len(same) > 1)
    triples = Counter(
        (head.label, str(relation.label), tail.label)
        for record in records
        for relation, head, tail in arguments(record)
        if relation.label not in scheme.symmetric
    )
    for (head, name, tail), count in triples.items():
        if count * _SLIP <= (usual := triples[tail, name, head]):
            yield "reversed", f"{head} -{name}-> {tail}: {count:,} against {usual:,}"


def _are_short(records: Sequence[Record]) -> bool:
    return sum(len(sentence_starts(record.text)) for record in records) < 2 * len(records)


def _name(record: Record, entity: Entity) -> str:
    if not entity.mentions:
        return entity.id or entity.label
    return _quote(record.text[entity.mentions[0].start : entity.mentions[0].end])


def _quote(text: str) -> str:
    """Both ends of a long text, since that is where boundaries go wrong."""
    return repr(text if len(text) <= 43 else f"{text[:20]}...{text[-20:]}")


def _annotation(record: Record) -> tuple[Counter, Counter]:
    """By the mentions' words, since copies of a text may differ in spacing."""

    def named(entity: Entity) -> tuple[str, ...]:
        names = (text_key(record.text[m.start : m.end]) for m in sorted(entity.mentions))
        return entity.label, *names

    relations = ((named(head), r.label, named(tail)) for r, head, tail in arguments(record))
    return Counter(map(named, record.entities or ())), Counter(relations)
