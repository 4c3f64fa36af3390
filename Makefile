PYTHON ?= python3
OLDEST_PYTHON := 3.11
NEWEST_PYTHON := 3.15
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

CHECK_VERSION := import sys; oldest, newest = (tuple(map(int, text.split("."))) for text in sys.argv[1:]); \
	sys.exit(not oldest <= sys.version_info[:2] <= newest)

PYTEST := $(BIN)/pytest --numprocesses auto --dist worksteal --durations 15

.PHONY: study test test-slow lint bench reference forecast install-check

study: .venv/.installed
	$(BIN)/ratings study

test: lint
	$(PYTEST) -m "not slow"

test-slow: .venv/.installed-dev
	$(PYTEST) -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev .venv/peers/.installed
	$(BIN)/python -m benchmarks

reference: .venv/.installed
	$(BIN)/python -m ratings.cli.reference
	$(BIN)/python -m ratings.studies.choosing

forecast: .venv/.installed
	$(BIN)/python -m simulate.forecast.refit

install-check:
	bash .ci/install-check $(OLDEST_PYTHON) $(NEWEST_PYTHON)

# A failed attempt leaves no $(BIN)/python, which the next one would take for a finished .venv.
$(BIN)/python:
	@$(PYTHON) -c '$(CHECK_VERSION)' $(OLDEST_PYTHON) $(NEWEST_PYTHON) || { \
		echo "This needs Python $(OLDEST_PYTHON) to $(NEWEST_PYTHON), which $(PYTHON) is not. Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.13" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/peers/.installed: benchmarks/peers.txt | $(BIN)/python
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the pinned dependencies into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the pinned dependencies and development tools into .venv"
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.installed
