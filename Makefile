# Everything is installed under build/. The OpenStack lab's services need Python 3.11.
# conda-forge's Python is optimised. With pyenv's, the tests need a fifth more CPU.
PYTHON ?= $(if $(shell command -v micromamba),build/python/bin/python,$(shell command -v python3.11 || command -v python3))
BIN := build/venv/bin
UV := build/tools/bin/uv
WITH_LAB := tests/with-lab
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/playbooks/collections
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Python's container images often set this, and then every pytest worker compiles all libraries again.
unexport PYTHONDONTWRITEBYTECODE

# The lab tests that a marker expression picks: most of them side by side, then those that need the lab to themselves.
lab_tests = $(WITH_LAB) sh -c '$(BIN)/pytest -q -n 5 --dist worksteal -m "$1 and not exclusive" --durations 15 $2 tests/integration \
	&& $(BIN)/pytest -q -m "$1 and exclusive" tests/integration'

.PHONY: test long quick lint docs demo bench awx chaos mutations controllers versions recordings labs openstack-lab pins

# Linting and installing the labs each use one core, so they run side by side.
test: build/venv/installed
	$(MAKE) -j 2 --output-sync lint labs
	MATRIX=whole $(BIN)/pytest -q -n 3 --dist worksteal tests/unit
	$(call lab_tests,not long)

long: labs
	REAL_SERVICES=1 $(call lab_tests,(long or fast_tier),--ignore tests/integration/chaos)

quick: build/venv/installed
	$(BIN)/ruff check -q
	SEEDS=60 $(BIN)/pytest -q -n 3 --dist worksteal tests/unit

lint: build/venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint --offline
	$(BIN)/python -m tests.sanity

docs: build/venv/installed
	$(BIN)/python -m tests.support.option_reference

demo: openstack-lab
	$(BIN)/python -m tests.demo

bench: openstack-lab
	$(WITH_LAB) $(BIN)/python -m tests.benchmarks.teardown
	$(BIN)/python -m tests.benchmarks.dns_scaling
	$(BIN)/python -m tests.benchmarks.listing_scaling

# Needs a running AWX. docs/awx.md lists the variables that say where it is.
awx: openstack-lab
	$(WITH_LAB) $(BIN)/pytest -q tests/live_awx

chaos: labs
	SEEDS=10000 $(BIN)/pytest -q -n 2 tests/unit/core/test_random_graphs.py
	CHAOS_RUNS=$${CHAOS_RUNS:-200} $(WITH_LAB) $(BIN)/pytest -q -n 4 --dist worksteal tests/integration/chaos

mutations: labs
	$(WITH_LAB) $(BIN)/python -m tests.mutations

# Needs the paths of the real controllers: see docs/cluster-api.md. Without them, the first line says which are missing.
controllers: build/venv/installed
	@$(BIN)/python -c 'from tests.controllers.managers import require_paths; require_paths()'
	$(MAKE) labs
	$(WITH_LAB) $(BIN)/pytest -q tests/controllers

versions: openstack-lab
	$(WITH_LAB) tests/versions

recordings: labs
	$(WITH_LAB) $(BIN)/python -m tests.lab.fast
	RECORD=1 $(BIN)/pytest -q tests/integration/lab/test_recorded_listings.py

labs: openstack-lab
	$(BIN)/python -m tests.lab.vsphere install
	$(BIN)/python -m tests.lab.kubernetes install
	$(BIN)/python -m tests.lab.rulebook install
	$(BIN)/python -m tests.lab.opentofu install

openstack-lab: build/venv/installed
	$(BIN)/python -m tests.lab.openstack install

pins: $(UV)
	$(UV) pip compile -q --no-header --no-annotate -p $(PYTHON) tests/requirements.in -o tests/requirements.txt
	$(UV) pip compile -q --no-header --no-annotate -p $(PYTHON) tests/lab/magnum_drivers/requirements.in -o tests/lab/magnum_drivers/requirements.txt

build/python/bin/python:
	micromamba create -q -y -p $(CURDIR)/build/python --override-channels -c conda-forge python=3.11

$(UV): | $(filter build/%,$(PYTHON))
	@$(PYTHON) -c 'import sys; sys.version_info[:2] == (3, 11) or sys.exit("Python 3.11 is needed: make PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv build/tools
	build/tools/bin/pip install -q uv==0.13.15

build/venv/installed: tests/requirements.txt | $(UV)
	$(UV) venv -q --allow-existing -p $(PYTHON) build/venv
	$(UV) pip install -q -p build/venv -r $<
	@touch $@
