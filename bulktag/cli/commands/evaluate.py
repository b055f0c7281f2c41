"""`bulktag evaluate`: score a model, or another tool's output, on an annotated corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bulktag.cli import options
from bulktag.cli.output import JsonOption, print_json, print_table, printable
from bulktag.core.errors import RefusedError
from bulktag.lexicon.taxa import HUMAN_TAXON

if TYPE_CHECKING:
    from bulktag.training.scoring import Counts, Mistake, Scores

_MEASURES = ("tp", "fp", "fn", "precision", "recall", "f")


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    corpus: Annotated[Path, typer.Argument(help="A GENETAG or BioCreative II folder, or a PubTator or CoNLL file.")],
    model: options.Model = None,
    lexicon: options.Lexicon = None,
    species: options.Species = None,
    predictions: Annotated[Path | None, typer.Option(help="Score these mentions, in the corpus's format.")] = None,
    errors: Annotated[bool, typer.Option("--errors", help="List the mistakes, each in its sentence.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Score a model, or another tool's output, on an annotated corpus."""
    from bulktag.training.corpora import read_corpus, read_predictions
    from bulktag.training.scoring import mistakes, score

    if predictions and (model or lexicon or species):
        raise RefusedError("--predictions scores a file, and --model, --lexicon and --species a tagger. Give one kind.")
    documents = read_corpus(corpus)
    report: dict[str, Any] = {"documents": len(documents)}
    if predictions:
        predicted = read_predictions(predictions, corpus, documents)
    else:
        from bulktag.taggers.tagger import Tagger
        from bulktag.training.evaluation import check_overlap, predict

        tagger = Tagger(model, lexicon, species or HUMAN_TAXON)
        report["seen_in_training"] = check_overlap(tagger, documents)
        predicted = predict(tagger, documents)

    scores = score(documents, predicted)
    listed = [_describe(mistake) for mistake in mistakes(documents, predicted)] if errors else []
    if as_json:
        print_json(_figures(scores) | report | ({"errors": listed} if errors else {}))
    else:
        _print_mistakes(listed)
        _print_scores(scores)


def _measures(counts: "Counts") -> dict[str, Any]:
    return {measure: getattr(counts, measure) for measure in _MEASURES}


def _figures(scores: "Scores") -> dict[str, Any]:
    return _measures(scores.official) | {
        "strict": _measures(scores.strict),
        "gene_ids": scores.gene_ids and _measures(scores.gene_ids),
        "token_accuracy": scores.token_accuracy,
        "other_spans": {"total": scores.others, "equal": scores.others_equal, "overlapping": scores.others_overlapping},
    }


def _print_scores(scores: "Scores") -> None:
    if scores.official.tp + scores.official.fn:
        rows = {"with alternatives": scores.official, "strict spans": scores.strict, "gene IDs": scores.gene_ids}
        print_table(["", *_MEASURES], ([name, *_measures(counts).values()] for name, counts in rows.items() if counts))
        print(f"\nToken accuracy (B, I, O): {scores.token_accuracy:.4f}")
    else:
        print(
            f"This corpus marks no genes, so its {scores.strict.fp:,} predicted mentions have no precision or recall."
        )
    if scores.others:
        print(
            f"Of {scores.others:,} spans marked as something else, {scores.others_equal / scores.others:.2%} equal "
            f"a predicted gene and {scores.others_overlapping / scores.others:.2%} equal or overlap one."
        )


def _describe(mistake: "Mistake") -> dict[str, Any]:
    text = mistake.document.text
    spans = {"gold": mistake.gold, "predicted": mistake.predicted}
    return {
        "kind": mistake.kind,
        "document": mistake.document.id,
        **{
            side: span and {"start": span[0], "end": span[1], "text": text[slice(*span)]}
            for side, span in spans.items()
        },
        "sentence": mistake.sentence,
    }


def _print_mistakes(listed: list[dict[str, Any]]) -> None:
    for kind in ("missed", "spurious", "boundary"):
        if of_kind := [mistake for mistake in listed if mistake["kind"] == kind]:
            print(f"{kind} ({len(of_kind):,})")
            for mistake in of_kind:
                spans = ", ".join(
                    f'{side} "{mistake[side]["text"]}"' for side in ("gold", "predicted") if mistake[side]
                )
                print(printable(f"  {mistake['document']}: {spans}\n    {mistake['sentence']}"))
            print()
