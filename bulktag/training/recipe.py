"""Training recipes: TOML files that say what to train, on what and how."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

import pyarrow as pa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bulktag.core.errors import RefusedError
from bulktag.readers.settings import parse_settings
from bulktag.readers.textfile import abridged
from bulktag.taggers.attributes import ATTRIBUTES, CLASSES
from bulktag.taggers.cleanup import RULES
from bulktag.taggers.patterns import matching
from bulktag.training.features import parse_bayes_feature, parse_combination, parse_slot, parse_template

_SHOWN_FAULTS = 5


def _check_pattern(pattern: str) -> None:
    """NLTK trains with Python's engine and tagging runs Arrow's, so both must take it."""
    try:
        re.compile(pattern)
        matching(pa.array(["word"]), pattern)
    except (re.error, OverflowError, RecursionError, pa.ArrowInvalid) as error:
        raise ValueError(f"not a usable regular expression ({error})") from None


def _checked(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


def _one_of(known: list[str]) -> AfterValidator:
    def check(name: str) -> None:
        if name not in known:
            raise ValueError(f"{name!r} is not one of {', '.join(known)}")

    return _checked(check)


Pattern = Annotated[str, _checked(_check_pattern)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class BrillRecipe(Section):
    chain: list[Literal["trigram", "bigram", "unigram", "regexp"]] = Field(min_length=1)
    patterns: list[tuple[Pattern, str]] = []
    templates: list[Annotated[str, _checked(parse_template)]] = []
    max_rules: int = Field(default=1000, ge=0)
    min_score: int = Field(default=2, ge=1)

    @model_validator(mode="after")
    def _check_chain(self) -> "BrillRecipe":
        if "regexp" in self.chain and not self.patterns:
            raise ValueError("the chain has a regexp tagger, which needs `patterns`")
        return self


class BayesRecipe(Section):
    features: list[str] = Field(min_length=1)
    patterns: dict[str, Pattern] = {}
    folds: int = Field(default=1, ge=1, le=20)
    smoothing: float = Field(default=0.5, gt=0)
    min_bins: int = Field(default=2, ge=1)
    min_count: int = Field(default=1, ge=1)
    generic_count: int = Field(default=5, ge=1)
    outside_above: float | None = Field(default=None, gt=0, lt=1)

    @model_validator(mode="after")
    def _check_features(self) -> "BayesRecipe":
        for feature in self.features:
            parse_bayes_feature(feature, self.patterns)
        return self


class CleanupRecipe(Section):
    rules: list[Annotated[str, _one_of(RULES)]] = []
    adjective: Pattern = "$"
    never: Pattern = "$"


class CrfSettings(Section):
    slots: dict[Annotated[str, _checked(parse_slot)], list[Annotated[str, _one_of(ATTRIBUTES)]]] = Field(min_length=1)
    features: list[Annotated[str, _checked(parse_combination)]] = Field(min_length=1)
    clusters: list[Annotated[int, Field(ge=2, le=10_000)]] = Field(default=[], max_length=len(CLASSES) - 2)
    min_count: int = Field(default=1, ge=1)
    hash_bits: int = Field(default=18, ge=8, le=24)
    c1: float = Field(default=0.05, ge=0)
    c2: float = Field(default=1.0, ge=0)
    iterations: int = Field(default=100, ge=1)

    @model_validator(mode="after")
    def _check_classes(self) -> "CrfSettings":
        used = {term.column for feature in self.features for term in parse_combination(feature)}
        if missing := used.union(*self.slots.values()).intersection(CLASSES[2 + len(self.clusters) :]):
            raise ValueError(f"{min(missing)} needs another entry in `clusters`")
        return self


class JudgeSettings(Section):
    folds: int = Field(default=3, ge=2, le=20)
    ignore: list[str] = []
    never: list[str] = []
    units: int = Field(default=32, ge=1, le=1000)
    epochs: int = Field(default=30, ge=1)
    penalty: float = Field(default=0.05, ge=0)
    threshold: float = Field(default=0.5, gt=0, lt=1)


class CrfRecipe(Section):
    model: Literal["crf"]
    corpora: list[str] = Field(min_length=1)
    negatives: list[str] = []
    unlabelled: list[str] = []
    lexicon: str | None = None
    crf: CrfSettings
    judge: JudgeSettings = JudgeSettings()


class DictionaryRecipe(Section):
    model: Literal["dictionary"]
    lexicon: str | None = None


class BrillBayesRecipe(Section):
    model: Literal["brill-nb"]
    corpora: list[str] = Field(min_length=1)
    lexicon: str | None = None
    brill: BrillRecipe
    bayes: BayesRecipe
    cleanup: CleanupRecipe = CleanupRecipe()


Recipe = DictionaryRecipe | BrillBayesRecipe | CrfRecipe
_KINDS: dict[str, type[Recipe]] = {"crf": CrfRecipe, "brill-nb": BrillBayesRecipe, "dictionary": DictionaryRecipe}


def parse_recipe(text: str, name: str = "recipe") -> Recipe:
    settings = parse_settings(text, name)
    if not isinstance(kind := settings.get("model"), str) or kind not in _KINDS:
        raise RefusedError(f"{name}: set `model` to one of: {', '.join(_KINDS)}.")
    try:
        return _KINDS[kind].model_validate(settings)
    except ValidationError as error:
        faults = [f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" for fault in error.errors()]
        explained = "; ".join(abridged(fault, 500) for fault in faults[:_SHOWN_FAULTS])
        explained = explained.replace("Value error, ", "").replace("Extra inputs are not permitted", "no such setting")
        raise RefusedError(f"{name}: {explained}. Mend the recipe.") from None
