PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

PYTEST := $(BIN)/pytest --numprocesses auto --dist worksteal --durations 15

.PHONY: study test test-slow lint bench reference forecast wheel-check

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

wheel-check: .venv/.installed-dev
	sh .ci/wheel-check

$(BIN)/python:
	$(PYTHON) -m venv .venv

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
