"""A small invented corpus, and recipes cut down to suit it."""

import random
import re
from pathlib import Path

CONF = Path(__file__).parents[2] / "conf"

_GENES = ["p53", "Mdm2", "IL-6", "BRCA1", "zorb kinase", "tumor necrosis factor", "CD4", "quux receptor 2"]
_FRAMES = [
    "The/DT GENE gene/NN binds/VBZ GENE ./.",
    "Cells/NNS lacking/VBG GENE grew/VBD slowly/RB in/IN WORD ./.",
    "GENE (/( GENE )/) was/VBD bound/VBN as/RB tightly/RB as/IN WORD ./.",
    "We/PRP bound/VBD the/DT WORD factor/NN to/TO 2/CD WORD cells/NNS ./.",
    "WORD binds/NNS hold/VBP the/DT receptor/NN",
]


def sentences(count, seed=0):
    """Of (word, part of speech, label), with a few wrong labels so that no tagger is ever sure."""
    pick = random.Random(seed)
    for _ in range(count):
        rows = []
        for item in pick.choice(_FRAMES).split():
            if item == "GENE":
                name = pick.choice([*_GENES, f"Abc{pick.randrange(99)}"]).split()
                missed = pick.random() < 0.15
                rows += [(word, "NN", "O" if missed else "I" if at else "B") for at, word in enumerate(name)]
            else:
                word, _, tag = item.replace("WORD", f"{pick.choice(['water', 'tumor', 'CD4', 'X9'])}/NN").rpartition(
                    "/"
                )
                rows.append((word, tag, "O"))
        yield rows


def write_conll(path, count, pos=True):
    lines = (
        "".join(f"{word}\t{tag}\t{label}\n" if pos else f"{word}\t{label}\n" for word, tag, label in rows)
        for rows in sentences(count)
    )
    path.write_text("\n".join(lines))


def small_recipe(name, folder, pos=True, **settings):
    """One of the project's recipes, on the invented corpus in `folder`."""
    write_conll(folder / "small.conll", 150, pos)
    text = (CONF / f"{name}.toml").read_text()
    for key, value in (
        {"corpora": '["small.conll"]', "negatives": "[]", "unlabelled": "[]", "ignore": "[]"} | settings
    ).items():
        text = re.sub(rf"(?ms)^{key} = (\[.*?\]|\S+)", f"{key} = {value}", text, count=1)
    (folder / "recipe.toml").write_text(text)
    return folder / "recipe.toml"
