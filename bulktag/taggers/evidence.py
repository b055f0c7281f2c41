"""The numbers from which the second pass judges each candidate."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import find, mix, values_of
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import inline, kernel, step
from bulktag.lexicon.gazetteer import value_of
from bulktag.lexicon.lexicon import ENGLISH, STYLE_SHIFT, USES_SHIFT, LookUps
from bulktag.taggers.attributes import NAME_KINDS, WordClasses, name_kind
from bulktag.taggers.document import Pool
from bulktag.text.batch import Batch
from bulktag.text.keys import DIGIT, GREEK, LOWER, UPPER, style_of
from bulktag.text.tokens import span_key, touches

_SPAN = ["odds", "probability", "least-in-name", "mean-in-name", "in-name-before", "in-name-after", "tokens", "letters"]
_SHAPE = ["upper", "lower", "digit", "greek", "same-case", "touches-left", "touches-right", "ends-in-sign"]
_GROUP = ["others", "others-mean", "others-best", "others-odds", "group-in-name", "genes-around", "gene-density"]
_SHORT = ["defined", "long-last-in-name", "long-mean-in-name", "long-is-name", "long-mark", "long-uses", "defined-here"]
_LONG = ["defines", "short-mean", "short-best", "crosses-long", "crossed-short-mean"]
_WORD = ["english", "uses", "mark", "frequency"]
_WORDS = [f"{word}-{fact}" for word in ("first", "last", "next") for fact in _WORD]
EVIDENCE = [*_SPAN, *_SHAPE, *_GROUP, *_SHORT, *_LONG, *_WORDS, *(f"kind{kind}" for kind in NAME_KINDS)]
WORD_FACTS = len(_WORD)
_SIZE = len(EVIDENCE)
_AT_SHAPE, _AT_GROUP, _AT_SHORT, _AT_LONG, _AT_WORDS, _AT_KIND = (
    EVIDENCE.index(name) for name in ("upper", "others", "defined", "defines", "first-english", "kind-")
)
_ENGLISH, _USES, _MARK, _FREQUENCY = range(len(_WORD))


@kernel
def describe_words(facts: Array, names: LookUps, classes: WordClasses, rows: Array) -> None:
    for row in range(len(rows)):
        known = value_of(names.words, names.word_facts, mix(facts[row].key))
        rows[row, _ENGLISH], rows[row, _USES] = 8 * (known & ENGLISH), known >> USES_SHIFT
        classed = find(classes.words, facts[row].lower_hash)
        if classed >= 0:
            rows[row, _MARK], rows[row, _FREQUENCY] = 4 * classes.classes[classed, 0], classes.classes[classed, 1]


@inline
def _odds(probability: float) -> float:
    return float(np.log((probability + 1e-3) / (1.001 - probability)) / 4)


@inline
def _mean(values: Array, first: int, stop: int) -> float:
    total = 0.0
    for at in range(first, stop):
        total += values[at]
    return total / (stop - first)


@step
def _traits_of_groups(facts: Array, names: LookUps, batch: Batch, pool: Pool) -> Array:
    """Two rows: the lexicon's traits for each group's key, and for that of its long form."""
    count, tokens, definitions = len(pool.definition), batch.tokens, batch.definitions
    keys, group = np.zeros(2 * count, np.uint64), 0
    for row in range(len(pool.group)):
        if pool.group[row] == group:  # groups are numbered as they first occur
            keys[group], defined = span_key(facts, tokens, pool.first[row], pool.stop[row])[0], pool.definition[group]
            if defined >= 0:
                first, stop = definitions.long_first[defined], definitions.long_stop[defined]
                keys[count + group] = span_key(facts, tokens, first, stop)[0]
            group += 1
    return values_of(names.keys, names.traits, keys).reshape(2, count)


@step
def gather_evidence(facts: Array, words: Array, names: LookUps, batch: Batch, pool: Pool, in_name: Array) -> Array:
    """A row of EVIDENCE for each candidate, each number about 0 to 1. `words` are from `describe_words`."""
    facts, batch, pool = borrow((facts, batch, pool))
    tokens, definitions = batch.tokens, batch.definitions
    sizes, totals, inside, best, second, odds = np.zeros((6, len(pool.definition)))
    text_totals, short_of = np.zeros(len(tokens.texts)), np.full(len(tokens.type), -1, np.int32)
    evidence = np.zeros((len(pool.first), _SIZE), np.float32)
    group_traits, long_traits = _traits_of_groups(facts, names, batch, pool)
    for row, group in enumerate(pool.group):
        probability = pool.probability[row]
        evidence[row, 0], evidence[row, 3] = _odds(probability), _mean(in_name, pool.first[row], pool.stop[row])
        sizes[group] += 1
        totals[group] += probability
        inside[group] += evidence[row, 3]
        odds[group] += evidence[row, 0]
        best[group], second[group] = max(best[group], probability), max(second[group], min(best[group], probability))
        text_totals[pool.text[row]] += probability
        if pool.short_group[row] >= 0:
            short_of[pool.first[row] : pool.stop[row]] = pool.short_group[row]

    for row, group in enumerate(pool.group):
        first, stop, probability, text = pool.first[row], pool.stop[row], pool.probability[row], pool.text[row]
        opens, closes = first == tokens.texts[text], stop == tokens.texts[text + 1]
        (_, letters, shape), traits = span_key(facts, tokens, first, stop), group_traits[group]
        evidence[row, 1], evidence[row, 2] = probability, min(in_name[first], in_name[stop - 1])
        evidence[row, 4], evidence[row, 5] = 0 if opens else in_name[first - 1], 0 if closes else in_name[stop]
        evidence[row, 6], evidence[row, 7] = 1 / (stop - first), 2 / (letters + 1)
        at = _AT_SHAPE
        evidence[row, at], evidence[row, at + 1] = shape & UPPER != 0, shape & LOWER != 0
        evidence[row, at + 2], evidence[row, at + 3] = shape & DIGIT != 0, shape & GREEK != 0
        evidence[row, at + 4] = traits >> STYLE_SHIFT & style_of(shape) != 0
        evidence[row, at + 5] = not opens and touches(tokens, first)
        evidence[row, at + 6], evidence[row, at + 7] = not closes and touches(tokens, stop), tokens.sign[stop - 1] != 0
        evidence[row, _AT_KIND + name_kind(traits)] = 1

        at, others, around = _AT_GROUP, sizes[group] - 1, max(text_totals[text] - totals[group], 0)
        if others:
            evidence[row, at], evidence[row, at + 1] = others / (others + 2), (totals[group] - probability) / others
            evidence[row, at + 2] = second[group] if probability == best[group] else best[group]
            evidence[row, at + 3] = (odds[group] - evidence[row, 0]) / others
            evidence[row, at + 4] = (inside[group] - evidence[row, 3]) / others
        evidence[row, at + 5] = around / (around + 3)
        evidence[row, at + 6] = min(10 * (around + 0.5) / (tokens.texts[text + 1] - tokens.texts[text] + 10), 1)

        at, defined = _AT_SHORT, pool.definition[group]
        if defined >= 0:
            long_first, long_stop = definitions.long_first[defined], definitions.long_stop[defined]
            evidence[row, at], evidence[row, at + 1] = 1, in_name[long_stop - 1]
            evidence[row, at + 2] = _mean(in_name, long_first, long_stop)
            evidence[row, at + 3] = name_kind(long_traits[group]) > 1
            evidence[row, at + 4] = words[tokens.type[long_stop - 1], _MARK] / 12
            evidence[row, at + 5] = words[tokens.type[long_stop - 1], _USES] / 12
            evidence[row, at + 6] = definitions.short_first[defined] == first

        at, short, crossed = _AT_LONG, pool.short_group[row], max(short_of[first], short_of[stop - 1])
        if short >= 0:
            evidence[row, at], evidence[row, at + 1] = 1, totals[short] / sizes[short]
            evidence[row, at + 2] = best[short]
        elif crossed >= 0:
            evidence[row, at + 3], evidence[row, at + 4] = 1, totals[crossed] / sizes[crossed]

        for fact in range(words.shape[1]):
            evidence[row, _AT_WORDS + fact] = words[tokens.type[first], fact] / 12
            evidence[row, _AT_WORDS + 4 + fact] = words[tokens.type[stop - 1], fact] / 12
            evidence[row, _AT_WORDS + 8 + fact] = 0 if closes else words[tokens.type[stop], fact] / 12
    return evidence
