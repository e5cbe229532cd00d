"""brat standoff."""

from ..common.registry import Format, one_document
from .reader import read_document
from .writer import write

FORMAT = Format(read=one_document(read_document), write=write, suffixes=(".ann", ".a1"))
