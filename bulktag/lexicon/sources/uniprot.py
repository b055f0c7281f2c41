"""UniProt's flat files: Swiss-Prot and TrEMBL, in today's form and that of before 2008."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.errors import InputError
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.readers.textfile import line_batches

_Entry = defaultdict[str, list[str]]

_FIRST_LINE = re.compile(r"ID   \S+ +\w+;.* AA\.")
_USED_LINE = r"^(AC |DE |GN |OX |DR   GeneID;|//)"
_EVIDENCE = re.compile(r"(?<! ) *+\{ECO:[^{}]*+\}")
_PROTEIN_NAME = re.compile(r"(RecName: )?(Full|Short|CD_antigen|Allergen)=(.*)")
_GENE_NAMES = re.compile(r"(Name|Synonyms|OrderedLocusNames|ORFNames)=(.*)")
_OLD_SYNONYM = re.compile(r" \(((?:[^()]|\([^()]*\))*)\)(?= \(|$)")
_OLD_NOT_A_NAME = re.compile(r"EC [\d.-]+|Fragments?", re.IGNORECASE)


def is_uniprot(lines: list[str]) -> bool:
    return any(_FIRST_LINE.match(line) for line in lines)


def read_uniprot(path: Path, left_out: Counter[str]) -> Iterator[pa.RecordBatch]:
    entry: _Entry = defaultdict(list)
    for lines in line_batches(path):
        rows = []
        for line in lines.filter(pc.match_substring_regex(lines, _USED_LINE)).to_pylist():
            if not line.startswith("//"):
                entry[line[:2]].append(line[5:].rstrip())
                continue
            names, ids = _names(entry), _ids(entry)
            rows += [(name, int(kind), *ids) for name, kind in names.items()]
            if not names:
                left_out["entry without a name"] += 1
            entry.clear()
        if rows:
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=NAME_SCHEMA)
    if entry:
        raise InputError(f"{path}: this UniProt file ends in the middle of an entry. Download it again.")


def _ids(entry: _Entry) -> tuple[int | None, int | None, None, str | None]:
    """An entry for several genes, as histones have, is linked to none of them."""
    genes = set(re.findall(r"GeneID; (\d{1,18});", " ".join(entry["DR"])))
    species = re.search(r"NCBI_TaxID=(\d{1,9})", " ".join(entry["OX"]))
    accession = "".join(entry["AC"]).partition(";")[0]
    return int(genes.pop()) if len(genes) == 1 else None, int(species[1]) if species else None, None, accession or None


def _names(entry: _Entry) -> dict[str, Kind]:
    names: dict[str, Kind] = {}
    found = [*_gene_names(entry["GN"]), *_protein_names(entry["DE"])]
    for kind, name in sorted(found, key=lambda pair: pair[0]):
        if name:
            names.setdefault(name, kind)
    return names


def _gene_names(lines: list[str]) -> Iterator[tuple[Kind, str]]:
    text = _EVIDENCE.sub("", " ".join(lines))
    if "=" in text:
        fields = filter(None, map(_GENE_NAMES.search, f"{text} ".split("; ")[:-1]))
        found = [(field[1], name) for field in fields for name in field[2].split(", ")]
    else:
        found = [("Name", name.strip("()")) for name in re.split(" OR | AND ", text.removesuffix("."))]
    for place, (field, name) in enumerate(found):
        yield Kind.SYMBOL if (place, field) == (0, "Name") else Kind.ALIAS, name


def _protein_names(lines: list[str]) -> Iterator[tuple[Kind, str]]:
    if not any("Full=" in line for line in lines):
        yield from _old_protein_names(" ".join(lines))
    for line in lines:
        if found := _PROTEIN_NAME.search(_EVIDENCE.sub("", line).rpartition(";")[0]):
            # The names of a protein's parts are indented, so their match starts later.
            long_kind = Kind.FULL_NAME if found[1] and found.start() == 0 else Kind.DESIGNATION
            yield long_kind if found[2] == "Full" else Kind.ALIAS, found[3]


def _old_protein_names(description: str) -> Iterator[tuple[Kind, str]]:
    """Read `Name (Synonym) (Synonym) [Contains: ...].`"""
    description = re.split(r" \[(?:Contains|Includes):", description.removesuffix("."), flags=re.IGNORECASE)[0]
    name, *synonyms = _OLD_SYNONYM.split(description)
    yield Kind.FULL_NAME, re.sub(r",? precursor$", "", name, flags=re.IGNORECASE)
    yield from ((Kind.DESIGNATION, synonym) for synonym in synonyms if not _OLD_NOT_A_NAME.fullmatch(synonym))
