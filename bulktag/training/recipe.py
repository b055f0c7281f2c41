"""Training recipes: TOML files that say what to train, on what and how."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import pyarrow as pa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bulktag.core.errors import InputError, RefusedError
from bulktag.readers.textfile import open_text
from bulktag.taggers.cleanup import RULES
from bulktag.taggers.patterns import matching
from bulktag.training.features import parse_feature, parse_template


def _check_pattern(pattern: str) -> str:
    """NLTK trains with Python's engine and tagging runs Arrow's, so both must take it."""
    try:
        re.compile(pattern)
        matching(pa.array(["word"]), pattern)
    except (re.error, pa.ArrowInvalid) as error:
        raise ValueError(f"not a usable regular expression ({error})") from None
    return pattern


def _check_template(template: str) -> str:
    parse_template(template)
    return template


def _check_rule(rule: str) -> str:
    if rule not in RULES:
        raise ValueError(f"{rule!r} is no clean-up rule; they are {', '.join(RULES)}")
    return rule


Pattern = Annotated[str, AfterValidator(_check_pattern)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class BrillRecipe(Section):
    chain: list[Literal["trigram", "bigram", "unigram", "regexp"]] = Field(min_length=1)
    patterns: list[tuple[Pattern, str]] = []
    templates: list[Annotated[str, AfterValidator(_check_template)]] = []
    max_rules: int = Field(1000, ge=0)
    min_score: int = Field(2, ge=1)

    @model_validator(mode="after")
    def _check_chain(self) -> "BrillRecipe":
        if "regexp" in self.chain and not self.patterns:
            raise ValueError("the chain has a regexp tagger, which needs `patterns`")
        return self


class BayesRecipe(Section):
    features: list[str] = Field(min_length=1)
    patterns: dict[str, Pattern] = {}
    folds: int = Field(1, ge=1, le=20)
    smoothing: float = Field(0.5, gt=0)
    min_bins: int = Field(2, ge=1)
    min_count: int = Field(1, ge=1)
    generic_count: int = Field(5, ge=1)
    outside_above: float | None = Field(None, gt=0, lt=1)

    @model_validator(mode="after")
    def _check_features(self) -> "BayesRecipe":
        for feature in self.features:
            parse_feature(feature, self.patterns)
        return self


class CleanupRecipe(Section):
    rules: list[Annotated[str, AfterValidator(_check_rule)]] = []
    adjective: Pattern = "$"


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


Recipe = DictionaryRecipe | BrillBayesRecipe
_KINDS: dict[str, type[Recipe]] = {"brill-nb": BrillBayesRecipe, "dictionary": DictionaryRecipe}


def read_recipe_text(path: Path) -> str:
    try:
        with open_text(path) as file:
            return "\n".join(file.read().splitlines()) + "\n"
    except InputError as error:
        raise RefusedError(str(error)) from None


def parse_recipe(text: str, name: str = "recipe") -> Recipe:
    try:
        settings = tomllib.loads(text)
        if str(settings.get("model")) not in _KINDS:
            raise RefusedError(f"{name}: set `model` to one of: {', '.join(_KINDS)}.")
        return _KINDS[settings["model"]].model_validate(settings)
    except tomllib.TOMLDecodeError as error:
        raise RefusedError(f"{name}: not valid TOML: {error}. Mend that line.") from None
    except ValidationError as error:
        faults = [f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" for fault in error.errors()]
        explained = (
            "; ".join(faults).replace("Value error, ", "").replace("Extra inputs are not permitted", "no such setting")
        )
        raise RefusedError(f"{name}: {explained}. Mend the recipe.") from None
