# Each target makes the virtual environment that it needs. Choose the Python with: make test PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-cluster

demo: .venv/installed
	$(BIN)/isoword run --out out

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The demo from an installed wheel, on a one-node Slurm. Needs root, and the packages that the script names.
test-cluster:
	$(PYTHON) -m venv .venv-cluster
	rm -f dist/isoword-*.whl
	.venv-cluster/bin/pip wheel --quiet --no-deps --wheel-dir dist .
	.venv-cluster/bin/pip install --quiet "$$(echo dist/isoword-*.whl)[slurm]" pytest hypothesis
	.venv-cluster/bin/pip install --quiet --no-deps --force-reinstall dist/isoword-*.whl
	scripts/local_slurm.sh run .venv-cluster/bin/pytest -m cluster tests/workflow/test_cluster.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test]'
	touch $@ .venv/installed
