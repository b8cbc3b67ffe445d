# Each target sets up .venv first, from the versions in constraints.txt.
PYTHON ?= python3
# On Linux, PyPI's torch brings several GB of CUDA. For a CPU build, give the first target
#     TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
BIN := .venv/bin
READY := .venv/.ready
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test check install metaworld

demo: $(READY)
	$(BIN)/python run_agent.py demo

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

check: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(READY)

# It asks for an older MuJoCo than ours, which it does not need.
metaworld: $(READY)
	$(INSTALL) --no-deps metaworld imageio

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	$(INSTALL) --index-url "$(TORCH_INDEX)" --no-deps torch
endif
	$(INSTALL) --editable ".[dev]"
	touch $@
