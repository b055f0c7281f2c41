import json

import pytest


@pytest.fixture
def corpus(tmp_path):
    files = {
        "a.in": "P1 The BRCA1 protein binds p53.\nP2 Zap kinase is not in gout.\n",
        "GENE.eval": "P1|3 14|BRCA1 protein\nP1|20 22|p53\nP2|0 8|Zap kinase\n",
        "ALTGENE.eval": "P1|3 7|BRCA1\n",
        "other": "P1|3 7\nP2|0 2|Zap\nP2|16 19|gout\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return tmp_path


def test_predictions_as_json(cli, corpus):
    report = json.loads(cli("evaluate", corpus, "--predictions", corpus / "other", "--json", "--errors").stdout)
    assert [report[key] for key in ("tp", "fp", "fn", "precision", "recall", "f")] == [1, 2, 2, 1 / 3, 1 / 3, 1 / 3]
    assert (report["strict"]["tp"], report["gene_ids"]) == (0, None)
    assert [error["kind"] for error in report["errors"]] == ["missed", "boundary", "spurious"]


def test_mistakes_are_shown_in_their_sentence(cli, corpus):
    printed = cli("evaluate", corpus, "--predictions", corpus / "other", "--errors").stdout
    assert 'boundary (1)\n  P2: gold "Zap kinase", predicted "Zap"\n    [[Zap]] kinase is not in gout.' in printed


def test_the_default_model(cli, corpus):
    done = cli("evaluate", corpus, "--json")
    report = json.loads(done.stdout)
    assert report["tp"] >= 2 and report["seen_in_training"] == 0
    assert "overlaps" not in done.stderr


def test_a_model_and_predictions_exclude_each_other(cli, corpus):
    assert cli("evaluate", corpus, "--predictions", corpus / "other", "--model", "dictionary").returncode == 2


def test_scoring_on_the_training_data_warns(cli, real_data):
    done = cli("evaluate", real_data / "corpora/genetag/train", "--model", "brill-nb")
    assert done.returncode == 0
    assert "overlaps the model's training data (7500 of its 7500" in done.stderr
    assert "line 7808" in done.stderr
