"""BioC JSON: a collection, a list of documents, a document on each line, or PubTator3's export."""

from collections.abc import Iterable, Iterator

from ...records import Record
from ...records.json_form import Json
from ..common.json_files import SUFFIXES, json_format, read_json, write_array
from ..common.json_values import required, to_json
from ..common.source import Source
from ..common.target import Target
from .document import parse_document
from .writer import COLLECTION, document


def read(source: Source) -> Iterator[Record]:
    return read_json(source, parse)


def parse(source: Source, data: Json) -> Record:
    required(data, "passages", list)
    return parse_document(source, data)


def write(records: Iterable[Record], target: Target) -> None:
    with target.text() as file:
        file.write(f'{to_json(COLLECTION).removesuffix("}")}, "infons": {{}}, "documents": ')
        write_array(file, (document(record, target) for record in records))
        file.write("}\n")


FORMAT = json_format(
    parse,
    lambda data: "passages" in data and "text" not in data,
    write=write,
    suffixes=(*SUFFIXES, ".biocjson"),
    output_endings=("bioc.json",),
)
