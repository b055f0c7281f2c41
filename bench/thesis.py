"""Reproduce the tables of Persson's thesis, and print each figure beside the published one in brackets."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from nltk import NaiveBayesClassifier

from bulktag.lexicon.lexicon import Names
from bulktag.taggers.brill import BrillTagger
from bulktag.taggers.model import Model, save_model
from bulktag.taggers.tagger import Tagger
from bulktag.training import brill
from bulktag.training.bayes import train_bayes
from bulktag.training.brill_bayes import gather_examples, tagged_sentences
from bulktag.training.corpora import Document, Span, read_corpus
from bulktag.training.evaluation import predict
from bulktag.training.recipe import BayesRecipe, BrillBayesRecipe, BrillRecipe, parse_recipe
from bulktag.training.scoring import accepted_spans, score
from bulktag.training.train import train

RECIPE = Path(__file__).parents[1] / "conf" / "thesis.toml"

# Sentences, words, genes, alternatives, genes with alternatives
TABLE_2_1 = {
    "train": (7500, 204195, 8935, 6583, 4675),
    "test": (2500, 68043, 2987, 2158, 1522),
    "round1": (5000, 137586, 5949, 4275, 3057),
}
# Accuracy, recall, precision and F, for each chain of backoffs
TABLE_3_1 = {
    "regexp": (0.288, 0, 0, 0),
    "unigram": (0.809, 0.388, 0.406, 0.397),
    "unigram regexp": (0.842, 0.388, 0.406, 0.397),
    "bigram": (0.153, 0.047, 0.585, 0.087),
    "bigram regexp": (0.842, 0.194, 0.589, 0.292),
    "bigram unigram": (0.828, 0.399, 0.528, 0.454),
    "bigram unigram regexp": (0.858, 0.398, 0.584, 0.474),
    "trigram": (0.090, 0.014, 0.443, 0.028),
    "trigram regexp": (0.734, 0.078, 0.476, 0.134),
    "trigram unigram": (0.826, 0.401, 0.481, 0.437),
    "trigram unigram regexp": (0.855, 0.401, 0.525, 0.455),
    "trigram bigram": (0.152, 0.047, 0.585, 0.087),
    "trigram bigram regexp": (0.810, 0.197, 0.581, 0.294),
    "trigram bigram unigram": (0.828, 0.403, 0.527, 0.457),
    "trigram bigram unigram regexp": (0.857, 0.402, 0.582, 0.476),
}
TABLE_3_2 = {
    "bigram unigram regexp": (0.870, 0.423, 0.626, 0.505),
    "trigram bigram unigram regexp": (0.866, 0.424, 0.613, 0.501),
}
TABLE_3_3 = [
    (153, "NN -> I if the next word is tagged 'I'"),
    (148, "IN -> RB if word +1 or +2 is 'as'"),
    (147, "JJ -> B if the next word is tagged 'I'"),
    (93, "( -> I if the next word is tagged 'I'"),
    (91, ". -> CD if word +1 or +2 or +3 is tagged 'CD'"),
    (65, "I -> B if the word before is tagged 'DT' and the next word is tagged 'I'"),
    (57, "NN -> VB if the word before is 'as' and the next word is 'as'"),
    (50, "NN -> B if the next word is tagged 'I'"),
    (46, "SYM -> I if the next word is tagged 'I'"),
    (40, "DT -> IN if the word before is tagged 'VBD' and the next word is tagged 'DT'"),
]
TABLE_3_4 = [
    (2, "VBP -> VB if the word before is 'others'"),
    (2, "VBZ -> NNS if word -2 or -1 is 'spirochaete'"),
    (2, "WDT -> IN if the word before is ')' and the next word is 'encodes'"),
    (2, "WDT -> IN if word -2 or -1 is 'cluster'"),
    (2, "WDT -> IN if the next word is 'on'"),
]
# For each label: its words, and how many of them have each of the three features
FIGURE_3_5 = {"B": (13, (12, 11, 9)), "I": (25, (22, 23, 7)), "O": (201, (1, 50, 16))}
# P(B), P(I) and P(O), from all three features true down to all false
TABLE_3_6 = [
    (0.5253, 0.4720, 0.0026),
    (0.1725, 0.8070, 0.0205),
    (0.6627, 0.2914, 0.0459),
    (0.2027, 0.4642, 0.3330),
    (0.1290, 0.1503, 0.7207),
    (0.0072, 0.0434, 0.9494),
    (0.0127, 0.0072, 0.9800),
    (0.0005, 0.0016, 0.9978),
]
TABLE_4_2 = {"test": (0.561, 0.594, 0.577), "round1": (0.565, 0.613, 0.588)}


def show(title: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    columns = header.split(", ")
    print(f"\n## {title}\n")
    for row in [columns, ["---"] * len(columns), *rows]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def beside(ours: Iterable[float], published: Iterable[float], form: str = ".3f") -> list[str]:
    return [f"{our:{form}} ({their:{form}})" for our, their in zip(ours, published, strict=True)]


def statistics(documents: Sequence[Document]) -> tuple[int, ...]:
    choices = [len(accepted_spans(document, gene.span)) for document in documents for gene in document.genes]
    words = sum(len(document.tokens or ()) for document in documents)
    alternatives = sum(len(document.alternatives) for document in documents)
    return len(documents), words, len(choices), alternatives, sum(count > 1 for count in choices)


def worked_example(recipe: BayesRecipe) -> list[tuple[float, ...]]:
    """Table 3.6, from the counts of Figure 3.5."""
    classifier: NaiveBayesClassifier = train_bayes(
        recipe,
        (
            ({str(feature): word < count for feature, count in enumerate(counts)}, label)
            for label, (words, counts) in FIGURE_3_5.items()
            for word in range(words)
        ),
    )
    rows = (classifier.prob_classify(dict(zip("012", row, strict=True))) for row in product((True, False), repeat=3))
    return [tuple(map(row.prob, "BIO")) for row in rows]


class FirstStage:
    """Scores the part-of-speech taggers alone, trained on GENETAG train, on GENETAG test."""

    def __init__(
        self, recipe: BrillRecipe, training: Sequence[Document], test: Sequence[Document], names: Names
    ) -> None:
        self._recipe, self._documents = recipe, test
        self._training = tagged_sentences(gather_examples([training], names), recipe)
        self._test = gather_examples([test], names)
        self._gold = tagged_sentences(self._test, recipe)
        self._tags = brill.tag_set(recipe, self._training)

    def train(self, chain: str, max_rules: int) -> brill.Learned:
        changes = {"chain": chain.split(), "max_rules": max_rules}
        return brill.train_brill(self._recipe.model_copy(update=changes), self._training)

    def figures(self, learned: brill.Learned) -> tuple[float, ...]:
        numbers = BrillTagger(brill.compile_brill(learned, self._tags), self._test.vocabulary).tag(self._test.words)
        tagged = [[self._tags[number] for number in numbers[part]] for part in self._test.sentence_slices()]
        pairs = zip(tagged, self._gold, strict=True)
        right = [tag == gold for tags, sentence in pairs for tag, (_, gold) in zip(tags, sentence, strict=True)]
        counts = score(self._documents, list(map(_spans, self._documents, tagged))).official
        return sum(right) / len(right), counts.recall, counts.precision, counts.f


def _spans(document: Document, tags: list[str]) -> list[Span]:
    spans: list[Span] = []
    for before, tag, (start, end) in zip(["O", *tags], tags, document.tokens or (), strict=False):
        if tag == "I" and before in ("B", "I"):
            spans[-1] = spans[-1][0], end
        elif tag in ("B", "I"):
            spans.append((start, end))
    return spans


def _rules(rules: list[dict[str, Any]], published: list[tuple[int, str]]) -> Iterator[list[object]]:
    for rule, theirs in zip(rules, published, strict=True):
        yield [*(rule[column] for column in ("score", "fixed", "broken", "other", "rule")), *theirs]


def _whole_system(model: Model, corpora: dict[str, list[Document]]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, Path(folder, "thesis.model"))
        tagger = Tagger(Path(folder, "thesis.model"))
        for part, published in TABLE_4_2.items():
            counts = score(corpora[part], predict(tagger, corpora[part])).official
            yield [part, *beside((counts.precision, counts.recall, counts.f), published)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.thesis", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/genetag/")
    data = parser.parse_args().data
    model = train(RECIPE, data)
    recipe, learned = parse_recipe(model.recipe), model.findings()["brill"]
    assert isinstance(recipe, BrillBayesRecipe) and model.names
    corpora = {part: read_corpus(data / "corpora" / "genetag" / part) for part in TABLE_2_1}

    rows = ([part, *beside(statistics(corpora[part]), published, ",")] for part, published in TABLE_2_1.items())
    show("Table 2.1: the corpus", "part, sentences, words, genes, alternatives, genes with alternatives", rows)

    stage, header = (
        FirstStage(recipe.brill, corpora["train"], corpora["test"], model.names),
        "accuracy, recall, precision, F",
    )
    rows = (
        [str(number), chain, *beside(stage.figures(stage.train(chain, 0)), published)]
        for number, (chain, published) in enumerate(TABLE_3_1.items(), 1)
    )
    show("Table 3.1: chains of taggers", f"#, chain, {header}", rows)
    trained = {
        chain: learned if chain.split() == recipe.brill.chain else stage.train(chain, recipe.brill.max_rules)
        for chain in TABLE_3_2
    }
    rows = ([chain, *beside(stage.figures(trained[chain]), published)] for chain, published in TABLE_3_2.items())
    show("Table 3.2: Brill's rules on top", f"chain, {header}", rows)

    header = "score, fixed, broken, other, rule, published score, published rule"
    show("Table 3.3: the first rules", header, _rules(learned["rules"][:10], TABLE_3_3))
    show("Table 3.4: the last rules", header, _rules(learned["rules"][-5:], TABLE_3_4))
    examples = zip(product("TF", repeat=3), worked_example(recipe.bayes), TABLE_3_6, strict=True)
    rows = ([" ".join(features), *beside(ours, published, ".4f")] for features, ours, published in examples)
    show("Table 3.6: the worked example", "features, P(B), P(I), P(O)", rows)
    show("Table 4.2: the whole system", "part, precision, recall, F", _whole_system(model, corpora))


if __name__ == "__main__":
    main()
