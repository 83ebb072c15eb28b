# The front door. Each target installs what it lacks and then runs a preset of CMakePresets.json.
# CMAKE_FLAGS adds settings, which the build then keeps: make CMAKE_FLAGS=-DHEDGEROW_CUDA=OFF

PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
VENV := build/venv

SOURCES = $(shell find cli examples include src tests -regex '.*\.\(c\|cc\|cu\|cuh\|h\)')
SCRIPTS = .ci/run cli/shell/hedgerow.bash cmake/drop-in.sh $(wildcard scripts/*)

.PHONY: all demo test sanitize-configure sanitize-build sanitize fuzz
.PHONY: lint format install deb baseline clean
.NOTPARALLEL:

all:
	@scripts/install-missing build
	cmake --preset release $(CMAKE_FLAGS)
	cmake --build --preset release

# The CUDA module takes the longest to compile, so the demo leaves it out where there is no GPU.
demo:
	@scripts/install-missing build demo
	cmake --preset release $(CMAKE_FLAGS)
	cmake --build --preset release $(if $(wildcard /dev/nvidiactl /dev/dxg),,--target fashion_mnist)
	build/fashion_mnist

test: $(VENV)/.installed
	@scripts/install-missing build test deb
	cmake --preset test $(CMAKE_FLAGS)
	cmake --build --preset test
	ctest --preset test
	@grep '^Skipped: ' build/Testing/Temporary/LastTest.log | sort -u
	OMP_WAIT_POLICY=passive $(VENV)/bin/pytest --numprocesses 2

sanitize-configure:
	@scripts/install-missing build test sanitize
	cmake --preset sanitize $(CMAKE_FLAGS)

sanitize-build: sanitize-configure
	cmake --build --preset sanitize

sanitize: sanitize-build
	ctest --preset sanitize

fuzz: sanitize-configure
	cmake --build --preset sanitize --target fuzzers
	scripts/fuzz $(FUZZ_SECONDS)

lint: $(VENV)/.installed
	@scripts/install-missing build test lint
	cmake --preset test $(CMAKE_FLAGS)
	@echo clang-format; clang-format --dry-run --Werror $(SOURCES)
	@echo clang-tidy; echo $(filter %.c,$(SOURCES)) | xargs -n 1 -P "$$(nproc)" \
		clang-tidy -p build --quiet --extra-arg=-fno-caret-diagnostics
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	shellcheck $(SCRIPTS)

format: $(VENV)/.installed
	@scripts/install-missing lint
	@echo clang-format; clang-format -i $(SOURCES)
	$(VENV)/bin/ruff check --fix-only
	$(VENV)/bin/ruff format

install: all
	cmake --install build --prefix "$(PREFIX)"

deb: all
	@scripts/install-missing deb
	cpack --config build/CPackConfig.cmake -B dist
	rm -r dist/_CPack_Packages

# Records what this version promises to later ones, in tests/compat/releases.
baseline: all $(VENV)/.installed
	@scripts/install-missing test
	PYTHONPATH=python $(VENV)/bin/python tests/compat/record.py

clean:
	rm -rf build build-sanitize

# Dependency groups came with pip 25.1.
$(VENV)/.installed: pyproject.toml
	@scripts/install-missing python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet 'pip>=25.1'
	$(VENV)/bin/pip install --quiet --no-compile --group dev
	touch $@
