"""Fuzz a parser of users' files: `python -m tests.fuzz_parsers TARGET -max_total_time=60`. It needs `atheris`.

Any input must give a sound result, or a `BulktagError` that names the file in a message of readable length. Now and
then a piece of the input is repeated up to 200 kB, so that quadratic work runs into the timeout. Make each find a test.
"""

# ruff: noqa: E402
import gc
import gzip
import inspect
import io
import logging
import os
import random
import sys
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from unittest import mock

# numba's cache does not tell checked kernels from unchecked ones.
SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(NUMBA_BOUNDSCHECK="1")
os.environ.setdefault("BULKTAG_CACHE", SCRATCH.name)

import atheris
import pyarrow as pa
import pyarrow.parquet as pq

from bulktag.analysis.lists import read_genes, read_pmids
from bulktag.core import plain_pickle
from bulktag.core.errors import BulktagError
from bulktag.dataset import manifest, state
from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.facts import read_facts
from bulktag.lexicon.lexicon import load_lexicon, save_lexicon
from bulktag.lexicon.sources import TableOptions, read_names
from bulktag.readers import textfile
from bulktag.readers.pubmed import read_records
from bulktag.readers.settings import read_settings_text
from bulktag.readers.texts import read_texts
from bulktag.run.config import with_config
from bulktag.run.inputs import published_md5
from bulktag.run.server import Server
from bulktag.taggers.catalog import model_path
from bulktag.taggers.model import load_model, save_model
from bulktag.training.corpora import read_corpus, read_predictions
from bulktag.training.recipe import parse_recipe
from bulktag.training.scoring import mistakes, score
from tests.lexicon.sources.test_read_names import COLUMNS, GENES, UNIPROT
from tests.readers.test_medline import RECORD, SAME_AS_XML, article_set
from tests.training.test_corpora import PUBTATOR

# Only modules without kernels, since numba cannot compile instrumented code.
WATCHED = """
    readers.medline readers.settings readers.tables readers.textfile readers.texts lexicon.sources lexicon.facts
    training.corpora training.features training.recipe training.scoring analysis.lists core.plain_data
    core.plain_pickle run.config run.server dataset.manifest dataset.state
"""
FOLDER = Path(SCRATCH.name, "inputs")
CONF = Path(__file__).parents[1] / "conf"
STRETCHED_BYTES, LONGEST_MESSAGE = 200_000, 3000
NEXT_FILE = b"\f"


def saved(data, name="input"):
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def sound(batches):
    batches = list(batches)
    for batch in batches:
        batch.validate(full=True)
    return [row for batch in batches for row in batch.to_pylist()]


def pubmed(data):
    sound(read_records(io.BytesIO(data), str(FOLDER)))


def texts(data):
    """Where the blocks of a file end must not matter. The first block tells the format, so it stays whole."""
    path = saved(data, "input.csv" if len(data) % 4 else "input.txt")
    rows, again = sound(read_texts(path).batches), read_texts(path)
    with mock.patch.object(textfile, "_BLOCK", len(data) // 5 + 1):
        assert sound(again.batches) == rows


def parquet(data):
    sound(read_texts(saved(data, "input.parquet")).batches)


def names(data):
    options = [TableOptions(), TableOptions(None, "2", "1"), TableOptions("~|~", "1", None, ("2", "dna"))]
    sound(read_names(saved(data), options[len(data) % 8 % 3], species=[9606] * (len(data) % 2)))


def built(*sources):
    builder = LexiconBuilder()
    for path in sources:
        facts = read_facts(path)
        for rows in facts[1] if facts else read_names(path):
            (builder.facts.add if facts else builder.add)(rows)
    return builder.finish()


def build(data):
    built(saved(GENE_INFO.encode(), "genes"), saved(data))


def scored(corpus, predictions):
    documents = read_corpus(corpus)
    predicted = read_predictions(saved(predictions, "predicted"), corpus, documents)
    for document, mentions in zip(documents, predicted, strict=True):
        assert all(0 <= gene.start < gene.end <= len(document.text) for gene in [*document.genes, *mentions])
    score(documents, predicted)
    assert all(mistake.sentence for mistake in mistakes(documents, predicted))


def corpus(data):
    gold, _, predictions = data.partition(NEXT_FILE)
    scored(saved(gold), predictions)


def biocreative(data):
    sentences, gold, alternatives, predictions = [*data.split(NEXT_FILE), b"", b"", b""][:4]
    files = (
        ["TAGGED_GENE_CORPUS", "Gold.format", "Correct.Data"] if b"/" in data else ["a.in", "GENE.eval", "ALTGENE.eval"]
    )
    (FOLDER / files[0]).mkdir(exist_ok=True)
    for name, content in zip(files, [sentences, gold, alternatives], strict=True):
        saved(content, f"{files[0]}/{name}")
    scored(FOLDER / files[0], predictions)


def recipe(data):
    parse_recipe(read_settings_text(saved(data)), str(FOLDER))


def config(data):
    with_config(saved(data))


def stored(data):
    """A model or lexicon, with the checksum put right, so that damage gets past it."""
    signed = data[:20] + zlib.crc32(data[plain_pickle._HEADER.size :]).to_bytes(4, "little") + data[24:]
    (FOLDER / "input").unlink(missing_ok=True)  # the last one may still be mapped
    (load_model if b"model" in data[:16] else load_lexicon)(saved(signed))


def dataset(data):
    found = manifest.read_manifest(FOLDER, saved(data).name)
    found.gaps(), found.rows("mentions"), state.save(FOLDER / "again", found)


def lists(data):
    (read_pmids if b"PMID" in data else read_genes)(saved(data), [None, None, None, "2", "gene"][len(data) % 5])


def listing(data):
    with mock.patch("httpx.Client"), mock.patch.object(Server, "_page", return_value=data):
        assert all("/" not in file.name for file in Server("http://127.0.0.1").listing("baseline"))
    assert len(published_md5(data) or "0" * 32) == 32


def parquet_seeds():
    for options in ({"use_dictionary": False, "store_schema": False}, {}):
        file = io.BytesIO()
        pq.write_table(pa.table({"id": [1, None], "text": ["TNF-α", None]}), file, compression="none", **options)
        yield file.getvalue()


def stored_seeds():
    save_lexicon(built(saved(b"p53\n")), FOLDER / "seed")
    yield (FOLDER / "seed").read_bytes()
    save_model(replace(load_model(model_path("dictionary")), corpora=[{"corpus": "a"}]), FOLDER / "seed")
    yield (FOLDER / "seed").read_bytes()


def manifest_seeds():
    resource = manifest.Resource("crf", True, "0000abcd-1")
    settings, inputs = (
        manifest.Settings(resource, resource, None, 9606, None),
        [manifest.Input("a", 1, 1, "", "", 1, 0, 3)],
    )
    parts = {"mentions/pmid-000000000.parquet": manifest.Part(1, 1, "")}
    seed = manifest.Manifest(settings, 2026, ["0.1"], None, inputs, [manifest.Waiting("b", 2)], parts)
    state.save(FOLDER / "seed", seed)
    yield (FOLDER / "seed").read_bytes()


GENE_INFO = "#" + COLUMNS.replace(" ", "\t") + "\n" + GENES
TEXTS = ['Title\nid,text\n1,"a ""b""\r\nα"\n\nid,text\n2', 'ID\ttext\n1\t"a\nb"\n5"\t"c\n3\t"d" e\n']
TEXTS += ['{"id": 1, "text": "\\ud800α"}\n\n{"id": 1.5e3, "text": NaN, "x": [{}]}\n']
TEXTS += [TEXTS[0].encode("utf-16"), gzip.compress(TEXTS[1].encode(), mtime=0)]
NAMES = [
    GENE_INFO,
    f"#Format: {COLUMNS}\n{GENES}",
    UNIPROT,
    "family_id,name\nF,zaps\n",
    "tax_id;gene_id;name\n1;5.0;Zp\n",
]
NAMES += ['# mine\nname,id\n"a, b",007\n9-Sep,\n', "TNF-α\np53\n", "zap~|~DNA\n"]
NAMES += ["hgnc_id,symbol,name,status,alias_symbol,alias_name,prev_symbol,prev_name,entrez_id\nH:1,Z1,z,,A|B,,,,11\n"]
FACTS = ["gene_id,n_papers\n11,3\n", "group,tax_id,gene_id\n1,9606,11\n1,7227,14\n", "gene_id\n11\n"]
FACTS += ["tax_id,name,kind\n7227,fruit fly,organism\n", "name,usual_symbol\nZP,ZAP1\n"]
FACTS += ["tax_id,GeneID,relationship,Other_tax_id,Other_GeneID\n9606,11,Ortholog,7227,14\n"]
CORPORA = [
    f"{PUBTATOR}\f7\t13\t16\tERK\tGene\t5\n",
    "-DOCSTART- O\n\na NN B-GENE\nb NN I-GENE\n\nc O\n\fa S\nb O\n\nc B",
]
MENTIONS = "\fP1|0 1|a b\n\fP1|1 1\n\fP1|1 2|b c\n"
LISTS = ["# mine\nsymbol,entrez\nTP53,7157\nNA,\n", "TP53, 'MDM2'", "a\t1\nb\t2\n", "PMID\n1,234,567\nPMID: 5.0\n"]
LISTING = (
    '<pre><a href="x/pubmed26n0001.xml.gz">a</a> 2026-01-01 10:00 19M\n<a href="pubmed26n0001.xml.gz.md5">b</a> 60'
)

TARGETS = {
    pubmed: [RECORD, article_set(SAME_AS_XML)],
    texts: TEXTS,
    parquet: parquet_seeds(),
    names: NAMES,
    build: NAMES + FACTS,
    corpus: CORPORA,
    biocreative: [f"P1 a b c\n{MENTIONS}", f"P1 a/DT b/NEWGENE c/NN\n{MENTIONS}"],
    recipe: [(CONF / f"{name}.toml").read_bytes() for name in ("crf", "brill-nb", "dictionary")],
    config: ['inputs = ["a", "~/b"]\noutput = "~"\nworkers = 2\nmodel = "~/m"\nkeep-text = true\nfrom = "\\u00e9"\n'],
    stored: stored_seeds(),
    dataset: manifest_seeds(),
    lists: LISTS,
    listing: [LISTING, f"MD5(pubmed26n0001.xml.gz)= {'0f' * 16}\n"],
}


def stretched(data):
    """One input in fifty has a piece, or a line, repeated. The input itself decides, so that a find can be replayed."""
    chance = random.Random(data)
    if not data or chance.randrange(50):
        return data
    piece = chance.choice(data.splitlines(keepends=True))
    if chance.randrange(4):
        piece = piece[chance.randrange(len(piece)) :][: chance.choice([1, 1, 2, 3, 5, 8])]
    return data.replace(piece, piece * (STRETCHED_BYTES // len(piece)), 1)


def check(target, data):
    try:
        target(stretched(data))
    except BulktagError as error:
        assert str(FOLDER) in str(error) and len(str(error)) < LONGEST_MESSAGE, str(error)[:200]


def main():
    target = next((target for target in TARGETS if [target.__name__] == sys.argv[1:2]), None)
    if target is None:
        sys.exit(f"{__doc__}\nThe targets are: {', '.join(target.__name__ for target in TARGETS)}.")
    watched = ("tomllib", *(f"bulktag.{name}" for name in WATCHED.split()))
    for function in filter(inspect.isfunction, gc.get_objects()):
        if str(function.__module__).startswith(watched):
            atheris.instrument_func(function)
    logging.disable()
    seeds = Path(SCRATCH.name, "seeds")
    seeds.mkdir(), FOLDER.mkdir()
    for number, seed in enumerate(TARGETS[target]):
        (seeds / str(number)).write_bytes(seed.encode() if isinstance(seed, str) else seed)
        check(target, (seeds / str(number)).read_bytes())  # kernels compile before the clock starts
    replay = any(not argument.startswith("-") for argument in sys.argv[2:])
    options = ["-timeout=10", "-print_final_stats=1", *sys.argv[2:], *([] if replay else [str(seeds)])]
    atheris.Setup([sys.argv[0], *options], lambda data: check(target, data))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
