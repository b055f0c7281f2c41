PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bundle

demo: .venv/.installed
	rm -rf demo-dataset
	$(BIN)/bulktag tag examples/pubmed-sample.xml -o demo-dataset
	$(BIN)/bulktag sql demo-dataset "SELECT pmid, text, symbol, gene_id, family, score FROM mentions"

test: .venv/.installed-dev
	$(BIN)/pytest -q

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The bundled models belong with the bundled lexicon, so they are made together. See docs/lexicons.md.
ENGLISH ?= /usr/share/dict/american-english
GENES ?= $(addprefix $(BULKTAG_DATA)/genes/,gene_info.tsv.gz symbol_joined_names.tsv.gz families.tsv.gz \
	gene_pubmed_counts.tsv.gz orthologs.tsv.gz human_ids_only_in_2016.tsv.gz species.tsv)

bundle: .venv/.installed-dev
	$(BIN)/bulktag lexicon build $(GENES) conf/organisms.tsv conf/usual-senses.tsv \
		--english $(ENGLISH) --stop-list conf/stop-names.txt -o bulktag/data/genes.lexicon
	for model in dictionary brill-nb crf; do \
		$(BIN)/bulktag train conf/$$model.toml --data $(BULKTAG_DATA) --no-embed-lexicon -o bulktag/data/$$model.model || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
