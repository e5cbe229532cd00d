"""BioC, as XML and as JSON. The plain name "bioc" stands for whichever of them a file is."""

from collections.abc import Iterable, Iterator

from ...records import Record
from ..common.registry import Format
from ..common.source import Source, suffix
from ..common.target import Target
from . import as_json, as_xml


def read(source: Source) -> Iterator[Record]:
    return (as_xml.read if source.opening.startswith("<") else as_json.read)(source)


def write(records: Iterable[Record], target: Target) -> None:
    (as_json.write if suffix(target.path) == ".json" else as_xml.write)(records, target)


FORMAT = Format(read=read, write=write, suffixes=as_xml.FORMAT.suffixes + as_json.FORMAT.suffixes)
