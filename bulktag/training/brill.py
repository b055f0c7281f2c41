"""Training the n-gram and Brill taggers with NLTK, and compiling them to tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from nltk.tag import BrillTagger, BrillTaggerTrainer, NgramTagger, RegexpTagger
from nltk.tag.brill import Pos, Word
from nltk.tbl import Rule, Template

from bulktag.core.arrays import Array
from bulktag.core.errors import RefusedError
from bulktag.taggers.brill import EDGE_TAG, NO_TAG, BrillTables, Rules
from bulktag.text.words import REACH
from bulktag.training.examples import index_texts
from bulktag.training.features import parse_template
from bulktag.training.recipe import BrillRecipe

TaggedSentence = list[tuple[str, str]]
# NLTK's trained taggers as plain data: "chain", a stage each, and "rules". Its own objects cannot be stored safely.
Learned = dict[str, list[dict[str, Any]]]

MAX_TAGS = 120
_ORDERS = {"unigram": 1, "bigram": 2, "trigram": 3}
_FEATURES = {"tag": Pos, "word": Word}


class _CountingTrainer(BrillTaggerTrainer):  # type: ignore[misc]
    """Keeps what each rule did to the training text, which NLTK only prints."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, deterministic=True)
        self.effects: list[Counter[int]] = []

    def _apply_rule(self, rule: Rule, sentences: Any) -> None:
        self.effects.append(Counter(self._positions_by_rule[rule].values()))
        super()._apply_rule(rule, sentences)


def train_brill(recipe: BrillRecipe, sentences: Sequence[TaggedSentence]) -> Learned:
    tagger, chain = None, list[dict[str, Any]]()
    for stage in reversed(recipe.chain):
        if stage == "regexp":
            tagger = RegexpTagger(recipe.patterns, tagger)
            chain.insert(0, {"patterns": recipe.patterns})
        else:
            tagger = NgramTagger(_ORDERS[stage], sentences, backoff=tagger)
            contexts = sorted((word, history, tag) for (history, word), tag in tagger._context_to_tag.items())
            chain.insert(0, {"order": _ORDERS[stage], "contexts": contexts})
    templates = [Template(*(_FEATURES[kind](at) for kind, at in parse_template(text))) for text in recipe.templates]
    if not templates or not recipe.max_rules:
        return {"chain": chain, "rules": []}
    trainer = _CountingTrainer(tagger, templates)
    rules = trainer.train(sentences, recipe.max_rules, recipe.min_score).rules()
    return {"chain": chain, "rules": list(map(_describe, rules, trainer.effects))}


def _describe(rule: Rule, effects: Counter[int]) -> dict[str, Any]:
    conditions = [
        ("tag" if isinstance(feature, Pos) else "word", feature.positions, value) for feature, value in rule._conditions
    ]
    counts = {"score": effects[1] - effects[-1], "fixed": effects[1], "broken": effects[-1], "other": effects[0]}
    in_words = " and ".join(_condition_in_words(*condition) for condition in conditions)
    return counts | {
        "rule": f"{rule.original_tag} -> {rule.replacement_tag} if {in_words}",
        "old": rule.original_tag,
        "new": rule.replacement_tag,
        "conditions": conditions,
    }


def _condition_in_words(kind: str, offsets: Sequence[int], value: str) -> str:
    near: dict[tuple[int, ...], str] = {(-1,): "the word before", (0,): "this word", (1,): "the next word"}
    where = near.get(tuple(offsets)) or "word " + " or ".join(f"{offset:+}" for offset in offsets)
    return f"{where} is {'tagged ' if kind == 'tag' else ''}{value!r}"


def nltk_tagger(learned: Learned) -> BrillTagger:
    """NLTK's own tagger again: the reference for tests and benchmarks."""
    tagger = None
    for stage in reversed(learned["chain"]):
        if "patterns" in stage:
            tagger = RegexpTagger(stage["patterns"], tagger)
        elif stage["contexts"]:
            contexts = {(tuple(history), word): tag for word, history, tag in stage["contexts"]}
            tagger = NgramTagger(stage["order"], model=contexts, backoff=tagger)
    rules = [
        Rule("", rule["old"], rule["new"], [(_FEATURES[kind](at), value) for kind, at, value in rule["conditions"]])
        for rule in learned["rules"]
    ]
    return BrillTagger(tagger, rules)


def tag_set(recipe: BrillRecipe, sentences: Sequence[TaggedSentence]) -> list[str]:
    tags = {tag for sentence in sentences for _, tag in sentence} | {tag for _, tag in recipe.patterns}
    if len(tags) > MAX_TAGS:
        raise RefusedError(f"The corpora use {len(tags)} part-of-speech tags, and the limit is {MAX_TAGS}. Merge some.")
    return ["<edge>", "<none>", *sorted(tags)]


def compile_brill(learned: Learned, tags: list[str]) -> BrillTables:
    numbers: dict[str | None, int] = {tag: number for number, tag in enumerate(tags)} | {None: NO_TAG}
    conditions = [condition for rule in learned["rules"] for condition in rule["conditions"]]
    rule_words = sorted({value for kind, _, value in conditions if kind == "word"})
    word_sets = {word: number for number, word in enumerate(rule_words, len(tags))}
    seen = {word for stage in learned["chain"] for word, _, _ in stage.get("contexts", ())}
    words = sorted(seen.union(rule_words))
    choices, choice_rows = _choices(learned, words, numbers, len(tags))
    index, order = index_texts(words)
    word_rows = np.array([choice_rows, [word_sets.get(word, EDGE_TAG) for word in words]], np.uint32).T[order]

    ends = np.cumsum([len(rule["conditions"]) for rule in learned["rules"]], dtype=int)
    changes = [
        (numbers[rule["old"]], numbers[rule["new"]], end) for rule, end in zip(learned["rules"], ends, strict=True)
    ]
    tests = [
        (numbers[value] if kind == "tag" else word_sets[value], sum(1 << (offset + REACH) for offset in offsets))
        for kind, offsets, value in conditions
    ]
    rules = Rules(
        np.array(changes, np.int64).reshape(-1, 3), np.array(tests, np.int64).reshape(-1, 2), len(tags) + len(word_sets)
    )
    patterns = [(pattern, numbers[tag]) for stage in learned["chain"] for pattern, tag in stage.get("patterns", ())]
    return BrillTables(tags, patterns, index, np.ascontiguousarray(word_rows), choices, rules)


def _choices(
    learned: Learned, words: list[str], numbers: dict[str | None, int], tag_count: int
) -> tuple[Array, list[int]]:
    """The distinct rows of tags by history that the whole chain gives, and the row of each word."""
    depth = max(2, *(stage.get("order", 1) for stage in learned["chain"])) - 1
    overrides: dict[str, list[tuple[tuple[int, ...], int]]] = {word: [] for word in words}
    for stage in reversed(learned["chain"]):  # so that earlier stages overwrite their backoffs
        if "patterns" in stage:
            tagger = RegexpTagger(stage["patterns"])
            for word, tag in tagger.tag(words):
                overrides[word] += [((), numbers[tag])] if tag else []
        for word, history, tag in stage.get("contexts", ()):
            padding = (EDGE_TAG,) * (stage["order"] - 1 - len(history))
            overrides[word].append((padding + tuple(numbers[earlier] for earlier in history), numbers[tag]))

    rows = {bytes([tag]) * tag_count**depth: tag for tag in range(tag_count)}
    word_rows = []
    for word in words:
        row = np.full((tag_count,) * depth, NO_TAG, np.uint8)
        for history, tag in overrides[word]:
            row[(slice(None),) * (depth - len(history)) + history] = tag
        word_rows.append(rows.setdefault(row.tobytes(), len(rows)))
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), -1), word_rows
