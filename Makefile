PYTHON ?= python3
BIN := .venv/bin
# Compiling every module of every package would add a minute, and few of them are ever imported.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# So Python must keep what it compiles, or each of the tests' many processes would do it again.
unexport PYTHONDONTWRITEBYTECODE
CORE_TESTS := tests/table tests/ops tests/sql tests/detect tests/workbench tests/envs \
	tests/compatibility/test_promises.py

.PHONY: demo test test-slow test-core test-installs benchmarks install

demo: install
	$(BIN)/scrubgym eval

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: .venv/.dev
	$(BIN)/pytest --numprocesses 2 -m slow

# The environments and the cleaner, with no extra installed: make test-core PYTHON=python3.13
test-core:
	$(PYTHON) -m venv --clear .venv-core
	.venv-core/bin/python -m pip install --quiet --no-compile --constraint constraints.txt \
		--editable . hypothesis psutil pytest pytest-xdist
	.venv-core/bin/pytest --numprocesses 2 --dist loadfile $(CORE_TESTS)

test-installs: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/installs

benchmarks: .venv/.dev
	$(BIN)/python -m benchmarks

install: .venv/.core

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

# torch goes first and by its exact version, or another package would pick a newer, larger build.
.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) torch==2.13.0
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/.core
