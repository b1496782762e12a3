# `make lint` runs the format checker, the linters and the type checker. `make lint FILES=...`
# takes only those files.

FILES ?= $(shell git ls-files --cached --others --exclude-standard)
present = $(wildcard $(filter $(1),$(FILES)))
SHELL_SCRIPTS = $(shell grep -lsE '^#!/bin/(ba)?sh' $(FILES))
PYTHON_FILES = $(call present,%.py) $(shell grep -lsE '^#!/usr/bin/env python3' $(FILES))
# $(call over,COMMAND,FILES) runs the command unless there are no files.
over = $(if $(strip $(2)),$(1) $(2))

.PHONY: lint lint-text lint-tidy
lint: lint-text lint-tidy

lint-text:
	@$(call over,clang-format --dry-run --Werror,$(call present,%.c %.h))
	@$(call over,shellcheck,$(SHELL_SCRIPTS))
	@$(call over,flake8,$(PYTHON_FILES))
	@$(call over,mypy --strict --cache-dir $(BUILD)/mypy,$(filter tools/%,$(PYTHON_FILES)))

ifneq ($(filter lint%,$(MAKECMDGOALS)),)
lint-tidy: $(addprefix tidy/,$(call present,%.c))
endif

# These files are empty in the standard ABI.
TIDY_ABI := standard
tidy/lib/%/mpich.c: TIDY_ABI := mpich
tidy/lib/abi/extensions.c: TIDY_ABI := mpich
tidy/lib/%/openmpi.c: TIDY_ABI := openmpi
tidy/lib/%/fault_tolerance.c: TIDY_ABI := openmpi

# The analyzer's default budget spends minutes on paths through the inline fast paths.
tidy/%: $(foreach abi,$(ABIS),$(generated.$(abi)))
	@clang-tidy --quiet $* -- $(LANGUAGE) -I$(BUILD)/gen/$(TIDY_ABI) -I$(dir $(header.$(TIDY_ABI))) \
		$(TIDY_FLAGS) -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=5000
