"""WebAnno TSV 3, which INCEpTION exports: a token on each row, and columns for each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..records import Record
from ..records.errors import RecordError
from .common.offsets import from_unit
from .common.registry import Format, one_document
from .common.shapes import Link, Span, from_spans, stretch
from .common.source import Source, plain_name
from .common.xml_elements import root_of

_TOKEN = re.compile(r"(\d+-[\d.]+)\t(\d{1,9})-(\d{1,9})\t[^\t]*\t?(.*)")
_VALUE = re.compile(r"((?:\\.|[^|\\])+?)(?:\[(\d+)(?:_(\d+))?\])?(?:\||$)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
# Parts of speech, lemmas and dependencies are no entities or relations.
_GRAMMAR = re.compile(r".*\.dkpro\.core\.api\.(lexmorph|segmentation|syntax|transform)\.")
_MAX_GAP = 1_000


@dataclass(frozen=True, slots=True)
class _Layer:
    kind: str
    name: str
    features: list[str]
    first_column: int

    def values(self, cells: list[str]) -> list[dict[str, tuple[str, str, str]]]:
        """For each annotation on a token: each feature's value, with the numbers after it."""
        columns = [[] if c == "_" else _VALUE.findall(c) for c in cells[self.first_column :]]
        named = [pair for pair in zip(self.features, columns, strict=False) if pair[1]]
        # A slot's two columns list its fillers, not the annotations.
        named = [
            (name, column) for name, column in named if not re.match(r"ROLE_|(?!BT_).*\.", name)
        ]
        count = max((len(column) for _, column in named), default=0)
        return [{n: column[i] for n, column in named if i < len(column)} for i in range(count)]

    def label_and_rest(self, values: dict[str, tuple[str, str, str]]) -> tuple[str, dict[str, str]]:
        rest = {n: _unescaped(v[0]) for n, v in values.items() if v[0] != "*" and n[:3] != "BT_"}
        names = [
            name for name in rest if name != "identifier" and rest[name] not in ("true", "false")
        ]
        name = next((name for name in names if name.lower() in ("value", "label")), None)
        name = name or next(iter(names), "")
        return rest.pop(name, None) or self.name.rpartition(".")[2], rest


def _parse(source: Source) -> Record:
    source.document = plain_name(source.path).stem
    if not re.match(r'"?#FORMAT=WebAnno TSV 3', source.opening):
        kind = "UIMA XMI" if _is_xmi(source) else "not WebAnno TSV 3"
        raise RecordError(f'this is {kind}. In INCEpTION, export the project as "WebAnno TSV v3.3"')
    layers: list[_Layer] = []
    sentences: list[tuple[list[str], list[re.Match[str]]]] = []
    for _, line in source.lines():
        line = line.rstrip("\t")
        if line[:2] == '"#':
            line = line[1:-1].replace('""', '"')
        if line.startswith("#T_"):
            name, *features = line[6:].rstrip("| ").split("|")
            column = layers[-1].first_column + len(layers[-1].features) if layers else 0
            layers.append(_Layer(line[3:5], name, features or ["value"], column))
        elif line.startswith("#Text="):
            if not sentences or sentences[-1][1]:
                sentences.append(([], []))
            sentences[-1][0].append(_unescaped(line[6:]))
        elif sentences and (token := _TOKEN.fullmatch(line)):
            sentences[-1][1].append(token)
        elif line and line[0] != "#":
            raise RecordError(
                f"expected a token such as '1-1 0-3 The', with tabs, not {line!r:.60}"
            )
    source.line = None
    text, tokens = _place(sentences)
    links = [layer for layer in layers if layer.kind == "RL" and not _GRAMMAR.match(layer.name)]
    joined = {layer.features[-1].removeprefix("BT_") for layer in links}
    spans = [
        s for s in layers if s.kind == "SP" and (s.name in joined or not _GRAMMAR.match(s.name))
    ]
    source.lost("chain layers, such as coreference", count=sum(s.kind == "CH" for s in layers))
    keys: dict[tuple[str, str], object] = {}
    found = _spans(spans, tokens, keys)
    record = Record(text, source.document)
    return from_spans(source, record, found, _links(links, tokens, keys) if links else None)


Token = tuple[str, int, int, list[str]]


def _place(sentences: list[tuple[list[str], list[re.Match[str]]]]) -> tuple[str, list[Token]]:
    """Rebuild the text. The file counts UTF-16 units, and leaves out what is between sentences."""
    parts: list[str] = []
    tokens: list[Token] = []
    length = written_end = 0
    for lines, rows in sentences:
        if not rows:
            continue
        sentence, base = "\n".join(lines).strip(), int(rows[0][2])
        gap = min(max(base - written_end, 0), _MAX_GAP)
        quotes = [stretch(int(row[2]) - base, int(row[3]) - base) for row in rows]
        for row, quote in zip(rows, from_unit(sentence, quotes, "UTF-16 units"), strict=True):
            tokens.append((row[1], *quote.shifted(length + gap).pieces[0], row[4].split("\t")))
        parts += [" " * gap, sentence]
        length += gap + len(sentence)
        written_end = base + len(sentence.encode("utf-16-le")) // 2
    return "".join(parts), tokens


def _spans(
    layers: list[_Layer], tokens: list[Token], keys: dict[tuple[str, str], object]
) -> Iterator[Span]:
    """The tokens of one span share a number. `keys` gets the first span on each token."""
    spans: dict[object, Span] = {}
    for position, start, end, cells in tokens:
        for layer in layers:
            for values in layer.values(cells):
                key = layer.name, next(iter(values.values()))[1] or position
                keys.setdefault((layer.name, position), key)
                if key in spans:
                    spans[key] = spans[key]._replace(
                        quote=stretch(spans[key].quote.pieces[0][0], end)
                    )
                else:
                    label, rest = layer.label_and_rest(values)
                    spans[key] = Span(
                        key, label, stretch(start, end), rest.pop("identifier", None), rest
                    )
    yield from spans.values()


def _links(
    layers: list[_Layer], tokens: list[Token], keys: dict[tuple[str, str], object]
) -> Iterator[Link]:
    """A relation stands on its target's row, and names its source's token."""
    for position, _, _, cells in tokens:
        for layer in layers:
            base = layer.features[-1]
            for values in layer.values(cells):
                origin, *numbers = values.get(base, ("", "", ""))
                head, tail = (
                    (base[3:], number) if number.strip("0") else keys.get((base[3:], token), token)
                    for token, number in zip((origin, position), numbers, strict=True)
                )
                yield Link(head, tail, *layer.label_and_rest(values))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrf]|->)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _is_xmi(source: Source) -> bool:
    return root_of(source) == "xmi:XMI"


FORMAT = Format(
    read=one_document(_parse),
    suffixes=(".tsv", ".xmi"),
    recognises=lambda source: re.match(r'"?#FORMAT=WebAnno', source.opening) or _is_xmi(source),
)
