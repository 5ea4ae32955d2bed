PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: chat test lint emulator gpu benchmark homonyms agreement guesser matching chatbot character safety situations reinflection
.PHONY: compare-agreement compare-reinflection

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

# Each measurement of speed is cut short after this long. `make benchmark LIMIT=inf` takes hours.
LIMIT ?= 30

# On a machine with CUDA: its tests, and the speed benchmark there.
gpu: .venv/tools
	$(BIN)/pytest -m cuda
	$(BIN)/python -m benchmarks.speed --device cuda --seconds $(LIMIT)

benchmark: .venv/tools
	$(BIN)/python -m benchmarks.speed --seconds $(LIMIT)
	$(BIN)/python -m benchmarks.counts
	$(BIN)/python -m benchmarks.faq
	$(BIN)/python -m benchmarks.telegram
	$(BIN)/python -m benchmarks.scale

# The shipped models. docs/model-card.md says what CORPORA must hold. L is the language.
CORPORA ?= corpora
L ?= ru
OUT ?= build/$(L)
EVERYDAY := $(wildcard $(if $(filter ru,$(L)),data/everyday/*.jsonl.gz,data/$(L)/everyday.jsonl.gz))
SENTENCES = $(patsubst %,$(CORPORA)/$(L)/sentences/%.txt.gz,$(1))
DIALOGS = $(patsubst %,$(CORPORA)/$(L)/dialogs/%.jsonl.gz,$(1))
SPOKEN_ru := films jokes itmo prose plays
SPOKEN_fr := diabla eltec
SPOKEN_pl := eltec poldracor
ROWS = $(CORPORA)/reinflection/russian.$(1).tsv.gz

homonyms: .venv/vectors
ifeq ($(L),ru)
	$(BIN)/python -m concorde.training.homonyms $(call SENTENCES,tatoeba commonvoice ruslit_narration ruslit_speech) \
		$(call DIALOGS,jokes films rubq) $(patsubst %,data/everyday/%.jsonl.gz,social people work knowledge)
else
	$(BIN)/python -m concorde.training.homonym_counts $(L) \
		$(call SENTENCES,subtitles tatoeba $(if $(filter fr,$(L)),diabla,commonvoice))
endif

agreement: .venv/vectors
	$(BIN)/concorde train agreement $(call SENTENCES,*) $(call DIALOGS,$(SPOKEN_$(L))) $(EVERYDAY) --lang $(L) \
		--dev $(CORPORA)/eval/subtitles.$(L).dev.txt --recipe recipes/$(L)-agreement.toml --out $(OUT)

guesser: .venv/product
	$(BIN)/concorde train guesser $(call SENTENCES,subtitles tatoeba commonvoice) --lang $(L) \
		--recipe recipes/guesser.toml --out $(OUT)

matching: .venv/vectors
	$(BIN)/concorde train matching data/$(filter-out ru/,$(L)/)rewordings/*.jsonl.gz --lang $(L) --out $(OUT) \
		--dev $(if $(filter ru,$(L)),data/ranking/labels.jsonl.gz,$(EVERYDAY)) --recipe recipes/vectors.toml

# These five are Russian only.
chatbot: .venv/vectors
	$(BIN)/concorde train chatbot $(EVERYDAY) $(call DIALOGS,films itmo) --recipe recipes/ru-chatbot.toml --out $(OUT)
	$(BIN)/concorde train chatbot --name Конкорд --gender masculine --out $(OUT)

# After `chatbot`, whose meaning vectors it starts from. The ranking is fitted last, since it weighs all the rest.
situations: .venv/vectors
	$(BIN)/concorde train situations data/situations/* data/safety/labels.jsonl.gz --recipe recipes/ru-situations.toml --out $(OUT)
	$(BIN)/concorde train ranking data/ranking/labels.jsonl.gz --out $(OUT)

character: .venv/vectors
	$(BIN)/concorde train chatbot $(EVERYDAY) $(call DIALOGS,films itmo) --recipe recipes/ru-chatbot.toml --out $(OUT) \
		--arch character --minutes 18

safety: .venv/vectors
	$(BIN)/concorde train safety data/safety/labels.jsonl.gz data/ranking/labels.jsonl.gz $(EVERYDAY) data/rewordings/* \
		--recipe recipes/vectors.toml --out $(OUT)

reinflection: .venv/product
	mkdir -p $(dir $(OUT))
	$(BIN)/python -m concorde.training.russian_nouns $(call SENTENCES,tatoeba) $(call ROWS,dev) $(call ROWS,test) \
		> $(OUT)-nouns.tsv
	$(BIN)/concorde train reinflection $(call ROWS,train) $(OUT)-nouns.tsv --dev $(call ROWS,dev) --minutes 7 --out $(OUT)

# Each trains for an hour or two, and rewrites its page in docs/.
compare-agreement compare-reinflection: compare-%: .venv/tools
	$(BIN)/python -m benchmarks.$* $(CORPORA)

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
