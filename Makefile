# Every target sets up .venv first, with the versions in constraints.txt.

# 3.14 if the machine has it, since Ray needs it. Each name is tried from / too, because pyenv
# refuses every name here if it lacks the version in .python-version.
ifndef PYTHON
PYTHON := $(shell for name in python3.14 python3.15 python3; do for folder in . /; do \
	(cd $$folder && $$name -c 'import os, sys; sys.version_info >= (3, 14) or sys.exit(1); \
	print(os.path.realpath(sys.executable))' 2>/dev/null) && exit; done; done)
endif
VERSION := $(if $(PYTHON),$(shell "$(PYTHON)" -c 'import sys; print(*sys.version_info[:2], sep=".")'))
BIN := .venv/bin
EXTRAS := dev project transformers parquet summarize ray
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt
comma := ,
# uv compiles no bytecode, and without it each start of spaCy takes several times as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install constraints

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

constraints: .venv/python-$(VERSION)
	$(BIN)/uv pip compile setup.cfg $(EXTRAS:%=--extra %) --universal --python-version 3.14 \
		--upgrade --no-annotate --custom-compile-command "make constraints" --quiet -o constraints.txt

.venv/installed: setup.cfg constraints.txt .venv/python-$(VERSION)
	$(INSTALL) --editable ".[project]"
	touch $@

.venv/installed-dev: setup.cfg constraints.txt .venv/python-$(VERSION)
	$(INSTALL) --editable ".[$(subst $() ,$(comma),$(EXTRAS))]"
	touch $@ .venv/installed

# A .venv that is broken, or is of another Python, is made again.
.venv/python-$(VERSION): $(BIN)/python
	@test -n "$(VERSION)" || { echo "This needs Python 3.14 or later. Name one, as in: make PYTHON=/opt/bin/python3.14"; exit 1; }
	$(BIN)/python -m pip --version 2>/dev/null | grep -qF "(python $(VERSION))" || "$(PYTHON)" -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	touch $@

$(BIN)/python:
