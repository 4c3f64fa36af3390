PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# For `make quick`: each step from a file to a verdict and from a game to a table, and what releases promise.
QUICK := $(addprefix tests/ingest/,formats io tables) \
	$(addprefix tests/ratings/,api/test_api.py inputs jobs/test_verdict.py methods store systems test_surface.py) \
	$(addprefix tests/reports/,ranking test_tables.py) \
	$(addprefix tests/simulate/,games/test_kuhn_poker.py games/test_ur.py own/test_versions.py play) \
	tests/system/test_fixtures.py \
	$(addprefix --ignore=tests/,ingest/tables/test_shapes.py ratings/store/test_aliases.py ratings/store/test_reloads.py)

.PHONY: study quick test lint bench reference forecast wheel-check

study: .venv/.installed
	$(BIN)/ratings study

quick: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow" --durations 5 --durations-min 5 $(QUICK)

test: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev .venv/peers/.installed
	$(BIN)/python -m benchmarks

reference: .venv/.installed
	$(BIN)/typer ratings.cli.main utils docs --name ratings --output docs/reference/options.md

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
