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
	@$(call over,mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy, \
		$(filter tools/%,$(PYTHON_FILES)))

# These files are empty in the standard ABI.
MPICH_FILES := lib/%/mpich.c lib/abi/extensions.c
OPENMPI_FILES := lib/%/openmpi.c lib/%/fault_tolerance.c

# Starting clang-tidy costs as much as a small file does, so one run takes a folder.
ifneq ($(filter lint%,$(MAKECMDGOALS)),)
C_FILES := $(call present,%.c)
lint-tidy: $(addprefix tidy/,$(sort $(patsubst %/,%,$(dir $(C_FILES)))))
endif
in_folder = $(filter $(wildcard $*/*.c),$(C_FILES))

# $(call tidy,ABI,FILES). The analyzer's default budget spends minutes on the inline fast paths.
tidy = $(if $(2),clang-tidy --quiet $(2) -- $(LANGUAGE) -I$(BUILD)/gen/$(1) -I$(dir $(header.$(1))) \
         $(TIDY_FLAGS) -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=5000)

tidy/%: $(foreach abi,$(ABIS),$(generated.$(abi)))
	@$(call tidy,standard,$(filter-out $(MPICH_FILES) $(OPENMPI_FILES),$(in_folder)))
	@$(call tidy,mpich,$(filter $(MPICH_FILES),$(in_folder)))
	@$(call tidy,openmpi,$(filter $(OPENMPI_FILES),$(in_folder)))
