PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: chat test lint emulator gpu benchmark homonyms agreement chatbot character matching

chat: .venv/product
	@$(BIN)/concorde chat

test: .venv/tools
	$(BIN)/pytest

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A Bot API emulator from npm, for one smoke test. Without it that test is skipped.
emulator:
	cd tests/support/emulator && npm install --no-package-lock --no-audit --no-fund --ignore-scripts

# On a machine with CUDA: its tests, and the chat benchmark there.
gpu: .venv/tools
	$(BIN)/pytest -m cuda
	$(BIN)/python -m benchmarks.chat --device cuda

benchmark: .venv/tools
	$(BIN)/python -m benchmarks.chat
	$(BIN)/python -m benchmarks.templates
	$(BIN)/python -m benchmarks.counts
	$(BIN)/python -m benchmarks.faq
	$(BIN)/python -m benchmarks.telegram
	$(BIN)/python -m benchmarks.scale

# The shipped Russian models. docs/model-card.md says what CORPORA must hold.
CORPORA ?= corpora
OUT ?= build/ru
EVERYDAY := $(wildcard data/everyday/*.jsonl)
DIALOGS = $(patsubst %,$(CORPORA)/ru/dialogs/%.jsonl.gz,$(1))

homonyms: .venv/vectors
	$(BIN)/python -m concorde.training.homonyms \
		$(patsubst %,$(CORPORA)/ru/sentences/%.txt.gz,tatoeba commonvoice ruslit_narration ruslit_speech) \
		$(call DIALOGS,jokes films rubq) $(patsubst %,data/everyday/%.jsonl,social people work knowledge)

agreement: .venv/vectors
	$(BIN)/concorde train agreement $(CORPORA)/ru/sentences/* $(call DIALOGS,films jokes itmo prose plays) $(EVERYDAY) \
		--dev $(CORPORA)/eval/subtitles.ru.dev.txt --recipe recipes/ru-agreement.toml --out $(OUT)

chatbot: .venv/vectors
	$(BIN)/concorde train chatbot $(EVERYDAY) $(call DIALOGS,films itmo) --recipe recipes/ru-chatbot.toml --out $(OUT)
	$(BIN)/concorde train chatbot --name Конкорд --gender masculine --out $(OUT)
	$(BIN)/concorde train ranking data/ranking/labels.jsonl --out $(OUT)

character: .venv/vectors
	$(BIN)/concorde train chatbot $(EVERYDAY) $(call DIALOGS,films itmo) --recipe recipes/ru-chatbot.toml --out $(OUT) \
		--arch character

matching: .venv/vectors
	$(BIN)/concorde train matching data/rewordings/*.jsonl --dev data/ranking/labels.jsonl --recipe recipes/ru-matching.toml \
		--out $(OUT)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes." >&2
	@$(INSTALL) . >&2
	@touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ .venv/product

.venv/vectors: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[vectors]"
	@touch $@ .venv/product
