"""Training naive Bayes with NLTK, and compiling it to tables."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from nltk import FreqDist, LidstoneProbDist, NaiveBayesClassifier

from bulktag.core.arrays import Array
from bulktag.core.errors import RefusedError
from bulktag.taggers.bayes import LABELS, BayesTables
from bulktag.training.columns import Values, lay_out
from bulktag.training.features import Feature, Term, parse_bayes_feature
from bulktag.training.recipe import BayesRecipe

Featureset = dict[str, Hashable]
# How often each label was seen, and each value of each feature with each label: all that the classifier is made of.
Counts = dict[str, Any]

_MOST_BITS = 22
_NEVER = 1e-100
_TELLING, _TELLING_COUNT = 200, 10


@dataclass(frozen=True)
class Extractor:
    """Turns columns of numbers into features."""

    recipe: BayesRecipe
    values: Values

    @property
    def features(self) -> dict[str, Feature]:
        return {text: parse_bayes_feature(text, self.recipe.patterns) for text in self.recipe.features}

    def featuresets(self, columns: Array, words: Array) -> Iterator[Featureset]:
        """For each of `words`, given a row of `columns` for each column."""
        names, features = list(self.values), self.features
        results = []
        for feature in features.values():
            terms = {term: columns[names.index(term.column), words + term.offset] for term in _terms(feature)}
            results.append(self.evaluate(feature, terms))
        return (dict(zip(features, row, strict=True)) for row in zip(*results, strict=True))

    def evaluate(self, feature: Feature, numbers: dict[Term, Array]) -> Iterator[tuple[Any, ...]]:
        """The feature's values, given the numbers of each of its terms."""
        parts = []
        for group in feature:
            results = []
            for term in group:
                values = np.array(self.values[term.column], object)
                outcomes = values if term.values is None else np.isin(values, term.values) != term.negated
                results.append(outcomes[numbers[term]])
            parts.append((results[0] if len(group) == 1 else np.logical_and.reduce(results)).tolist())
        return zip(*parts, strict=True)


def _terms(feature: Feature) -> list[Term]:
    return list(dict.fromkeys(term for group in feature for term in group))


def _estimator(recipe: BayesRecipe) -> Any:
    def estimate(counts: FreqDist, bins: int = len(LABELS)) -> LidstoneProbDist:
        return LidstoneProbDist(counts, recipe.smoothing, max(bins, recipe.min_bins))

    return estimate


def train_bayes(recipe: BayesRecipe, examples: Iterable[tuple[Featureset, str]]) -> NaiveBayesClassifier:
    return NaiveBayesClassifier.train(examples, _estimator(recipe))


def counts_of(classifier: NaiveBayesClassifier) -> Counts:
    features: dict[str, dict[str, Any]] = {}
    for (label, feature), distribution in sorted(classifier._feature_probdist.items()):
        features.setdefault(feature, {})[label] = sorted(distribution.freqdist().items())
    return {"labels": dict(sorted(classifier._label_probdist.freqdist().items())), "features": features}


def nltk_classifier(recipe: BayesRecipe, counts: Counts) -> NaiveBayesClassifier:
    """NLTK's own classifier again: the reference for tests and benchmarks."""
    estimate, distributions = _estimator(recipe), dict[tuple[str, str], Any]()
    for feature, by_label in counts["features"].items():
        seen = {label: FreqDist({tuple(value): count for value, count in pairs}) for label, pairs in by_label.items()}
        bins = len(set().union(*seen.values()))
        distributions |= {(label, feature): estimate(values, bins) for label, values in seen.items()}
    return NaiveBayesClassifier(estimate(FreqDist(counts["labels"])), distributions)


def _log_odds(distributions: list[Any], values: Iterable[Hashable]) -> Array:
    """Of B and of I against O. A label that training never saw has no distribution, and no say."""
    logs = [[math.log(each.prob(value)) if each else 0 for each in distributions] for value in values]
    table: Array = np.array(logs).reshape(-1, len(LABELS))
    return table[:, 1:] - table[:, :1]


def _distributions(classifier: NaiveBayesClassifier, feature: str) -> list[Any]:
    return [classifier._feature_probdist.get((label, feature)) for label in LABELS]


def compile_bayes(classifier: NaiveBayesClassifier, extractor: Extractor) -> BayesTables:
    features = extractor.features
    tables = lay_out([_terms(feature) for feature in features.values()], extractor.values, _MOST_BITS)
    for (text, feature), (start, _, hashed) in zip(features.items(), tables.bounds, strict=True):
        if hashed:
            raise RefusedError(
                f"{text!r} has over {1 << _MOST_BITS:,} combinations of values. Split it, or raise `min_count`."
            )
        sizes = [len(extractor.values[term.column]) for term in _terms(feature)]
        grid = dict(zip(_terms(feature), np.indices(sizes).reshape(len(sizes), -1), strict=True))
        odds = _log_odds(_distributions(classifier, text), extractor.evaluate(feature, grid))
        if start == 0:
            priors = [classifier._label_probdist.prob(label) * (label in classifier.labels()) for label in LABELS]
            odds += np.log(np.maximum(priors[1:], _NEVER) / max(priors[0], _NEVER))
        tables.weights[start : start + len(odds), : odds.shape[1]] = odds
    return BayesTables(tables, extractor.recipe.outside_above or -1.0)


def telling_features(classifier: NaiveBayesClassifier) -> list[dict[str, Any]]:
    """The values, seen often enough to trust, that move the odds of a label furthest from those of O."""
    rows = []
    for feature in sorted({feature for _, feature in classifier._feature_probdist}):
        distributions = _distributions(classifier, feature)
        seen = sum((each.freqdist() for each in distributions if each), FreqDist())
        values = sorted(value for value, count in seen.items() if count >= _TELLING_COUNT)
        for value, odds in zip(values, _log_odds(distributions, values), strict=True):
            label = LABELS[1 + odds.argmax()] if odds.max() > 0 else "O"
            text = ", ".join(map(str, value))
            rows.append({"feature": feature, "value": text, "label": label, "weight": round(abs(float(odds.max())), 3)})
    return sorted(rows, key=lambda row: -row["weight"])[:_TELLING]
