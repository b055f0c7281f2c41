import json
import os

import pytest

from bulktag import BulktagError, Tagger
from bulktag.readers.settings import read_settings_text
from bulktag.taggers.catalog import BUNDLED_MODELS, model_path
from bulktag.taggers.model import load_model
from bulktag.training.recipe import parse_recipe
from bulktag.training.train import train
from tests.training.support import CONF, small_recipe


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_each_bundled_model_was_trained_by_its_recipe(name):
    assert load_model(model_path(name)).recipe == read_settings_text(CONF / f"{name}.toml")


@pytest.mark.parametrize(("name", "settings"), [("brill-nb", {}), ("crf", {"iterations": 20, "clusters": [2, 3, 4]})])
def test_the_same_recipe_and_data_give_the_same_working_model(cli, tmp_path, name, settings):
    recipe = small_recipe(name, tmp_path, **settings)
    for seed in "12":
        done = cli(
            "train", recipe, "--data", tmp_path, "-o", tmp_path / seed, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert [found.text for found in Tagger(tmp_path / "1").tag("The zorb kinase gene binds Abc7.")] == [
        "zorb kinase",
        "Abc7",
    ]

    shown = json.loads(cli("model", tmp_path / "1", "--json").stdout)
    assert shown["recipe"] == recipe.read_text()
    assert [(corpus["corpus"], corpus["documents"]) for corpus in shown["corpora"]] == [("small.conll", 150)]
    assert len(shown["features"]) == 20


def test_rules_are_shown_in_words(cli):
    shown = cli("model", "brill-nb", "--top", 3).stdout
    assert "score  fixed  broken  other  rule" in shown and "if the next word is tagged 'I'" in shown
    rules = json.loads(cli("model", "brill-nb", "--top", 5000, "--json").stdout)["rules"]
    assert len(rules) > 500 and all(rule["score"] == rule["fixed"] - rule["broken"] >= 2 for rule in rules)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("thesis", '"brill-nb"', '"svm"', "set `model` to one of"),
        ("thesis", "max_rules = 1000", "max_rules = ", "not valid TOML"),
        ("thesis", "max_rules", "max_rule", "`brill.max_rule`: no such setting"),
        ("thesis", '"bigram"', '"fourgram"', "`brill.chain.0`"),
        ("thesis", '"tag[2]"', '"tag[4]"', "further than 3 words"),
        ("thesis", '"tag[2]"', '"tags"', "not a template"),
        ("thesis", "'.*ly$'", "'(?=ly)'", "not a usable regular expression"),
        ("thesis", '"dash",', '"dashes",', "asks for 'dashes'"),
        ("thesis", '"dash",', '"dash & lower",', "needs a test"),
        ("brill-nb", '"signs"', '"sign"', "'sign' is not one of"),
        ("crf", '"gram3"', '"gram9"', "'gram9' is not one of"),
        ("crf", "[64, 256, 1024]", "[64]", "class3 needs another entry"),
        ("thesis", "'.*ly$'", "'y{99999999999}'", "not a usable regular expression"),
        ("crf", "[crf]", "[crf]\nx = " + "1" * 5000, "not valid TOML"),
        ("crf", "c2 = ", "c2 = inf #", "`crf.c2`: .* finite"),
        ("crf", '"gram3"', '"x", ' * 99 + '"x"', "is not one of.{,2500}$"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_recipe_is_refused_with_the_cause(name, old, new, cause):
    with pytest.raises(BulktagError, match=f"my.toml: .*{cause}"):
        parse_recipe((CONF / f"{name}.toml").read_text().replace(old, new), "my.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_is_the_same(tmp_path, encoding):
    text = (CONF / "thesis.toml").read_text()
    (tmp_path / "windows.toml").write_text(text, encoding, newline="\r\n")
    assert read_settings_text(tmp_path / "windows.toml") == text


def test_missing_data_and_an_unwritable_output_are_refused_at_once(cli, tmp_path):
    done = cli("train", CONF / "thesis.toml", "--data", tmp_path, "-o", tmp_path / "m")
    assert done.returncode == 2 and "Give as --data the folder that holds corpora/genetag/train" in done.stderr
    done = cli("train", CONF / "thesis.toml", "-o", tmp_path / "missing" / "m")
    assert done.returncode == 2 and "no such folder" in done.stderr


def test_a_corpus_without_genes_is_refused(tmp_path):
    recipe = small_recipe("thesis", tmp_path)
    (tmp_path / "small.conll").write_text("Water\tO\nflows\tO\n")
    with pytest.raises(BulktagError, match="mark no gene"):
        train(recipe, tmp_path)
