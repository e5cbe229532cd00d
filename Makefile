# Every target sets up .venv first, with the versions in constraints.txt.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: demo test lint install

demo: install
	$(BIN)/python scripts/demo.py

# One thread each, or the two workers would fight over the cores.
test: lint
	OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: .venv/installed

.venv/installed: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: setup.cfg constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev,transformers,parquet,summarize,ray]"
	touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or later. Name one, as in: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
