PYTHON ?= python3
BIN := .venv/bin
KUBERNETES := kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd
PROGRAMS := kustomize kubernetes-helm=4 helmfile opentofu actionlint shellcheck conftest
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# Some images set this, and then each of the tests' processes would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint tools conformance bench

# The example has mistakes on purpose, so all is well when the check exits 1.
demo: .venv/installed
	cd examples && { ../$(BIN)/schedlint check; test $$? -eq 1; }

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy schedlint conformance benchmarks scripts
	$(BIN)/lint-imports

tools: .tools/installed .tools/bin/docker-registry

conformance: .venv/installed-dev tools
	$(BIN)/python -m conformance run --bin .tools/bin

bench: .venv/installed tools
	$(BIN)/python -m benchmarks.run $(ROWS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

.tools/installed: Makefile
	@command -v micromamba >/dev/null || { echo "micromamba is needed to install: $(PROGRAMS) $(KUBERNETES)" >&2; exit 2; }
	rm -rf .tools
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools" --channel conda-forge $(PROGRAMS) $(KUBERNETES)
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/helm3" --channel conda-forge kubernetes-helm=3
	touch $@

# conda-forge has no OCI registry. Debian's and Ubuntu's is unpacked, not installed, so this needs no root.
.tools/bin/docker-registry: | .tools/installed
	@command -v apt-get >/dev/null || { echo "without apt-get, put docker-registry on PATH for the OCI tests" >&2; exit 0; }; \
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; cd "$$folder"; mkdir -p lists/partial; \
	apt="apt-get -qq -o Dir::State::Lists=$$folder/lists -o Dir::Cache=$$folder -o APT::Sandbox::User=root"; \
	$$apt update; $$apt download docker-registry; dpkg-deb -x docker-registry_*.deb .; \
	cp usr/bin/docker-registry "$(CURDIR)/$@"
