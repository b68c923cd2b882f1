PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test lint benchmarks

demo: .venv/installed
	mkdir -p reports
	$(BIN)/assaystat trend examples/salmonella_ciprofloxacin.csv --ecoff 0.06 --out reports/ciprofloxacin.html

serve: .venv/installed
	$(BIN)/assaystat serve

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
