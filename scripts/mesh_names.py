"""Make the table of chemical and disease names from MeSH and its cross-references.

MeSH is courtesy of the US National Library of Medicine. The drug names are DrugCentral's, and
the cross-references INDRA's.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

# Supplementary concepts have no place in the tree, but the vocabulary they map to tells the type.
LABEL_OF_VOCABULARY = {
    "CHEBI": "Chemical",
    "PUBCHEM": "Chemical",
    "NCIT": "Chemical",
    "DOID": "Disease",
    "EFO": "Disease",
    "HP": "Disease",
}

Row = tuple[str, str, str, str]


def write_names(mesh_folder: str | Path, output: str | Path) -> int:
    """Write id, name, type and category, and give the number of names."""
    rows: dict[tuple[str, str], Row] = {}
    for row in _rows(Path(mesh_folder)):
        # Where sources disagree about a name, the first one wins.
        rows.setdefault((row[1].lower(), row[2]), row)
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    with Path(output).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("id", "name", "type", "category"), *rows.values()])
    return len(rows)


def _rows(folder: Path) -> Iterator[Row]:
    kinds: dict[str, tuple[str, str]] = {}
    for mesh_id, name, number in _read(folder / "tree-numbers.tsv")[1:]:
        if number.startswith(("C", "D", "F03")):
            # Proteins (D12.776) are seldom annotated as chemicals, and amino acids (D12.125) are.
            branch = number[:7] if number.startswith(("D12", "D27", "C23")) else number[:3]
            kinds.setdefault(mesh_id, ("Chemical" if number[0] == "D" else "Disease", branch))
            yield mesh_id, name, *kinds[mesh_id]
    for mesh_id, name, synonyms, *_ in _read(folder / "mesh_id_label_mappings.tsv"):
        if mesh_id in kinds:
            for text in filter(None, [name, *synonyms.split("|")]):
                yield mesh_id, text, *kinds[mesh_id]
    for _, name, vocabulary, mesh_id in _read(folder / "identifiers.tsv")[1:]:
        if vocabulary.startswith("MESH"):
            yield mesh_id, name, *kinds.setdefault(mesh_id, ("Chemical", "drug"))
    for _, mesh_id, name, vocabulary, _, other_name in _read(folder / "mesh_mappings.tsv"):
        if vocabulary in LABEL_OF_VOCABULARY:
            if mesh_id.startswith("C"):
                kinds.setdefault(mesh_id, (LABEL_OF_VOCABULARY[vocabulary], vocabulary))
            if mesh_id in kinds:
                for text in filter(None, [name, other_name]):
                    yield mesh_id, text, *kinds[mesh_id]


def _read(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh_folder", type=Path, help="the folder with the four source tables")
    parser.add_argument("output", type=Path, help="the TSV file to write")
    arguments = parser.parse_args()
    count = write_names(arguments.mesh_folder, arguments.output)
    print(f"Wrote {count:,} names to {arguments.output}")
