# `make` fills build/bin, build/include and build/lib, a tree that works wherever it is moved.
# It prints a line for each step, with V=1 the commands, and with -s nothing.
# A folder with rules of its own keeps them in a rules.mk.

VERSION := 0.1.0
BUILD ?= build
ABIS ?= standard mpich openmpi
# Line tables are all that a stack trace or a profile needs, and -g takes half as long again.
CFLAGS ?= -O2 -g1
PYTHON ?= python3

IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
ifneq ($(V),1)
.SILENT:
# $(call step,VERB) goes before a command.
step = $(if $(IS_SILENT),,$(info $(1) $(patsubst $(BUILD)/%,%,$@)))
endif

# Old compilers miss fields that a designator has left to be zero.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
            $(or $(WERROR),-Wno-missing-field-initializers)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DRINGMPI_VERSION='"$(VERSION)"' -I.
# Fused multiply-adds would make a reduction's bits depend on the CPU.
# Joining scalars into vectors makes loads wait for the narrower stores before them.
# Before version 10, GCC makes common symbols, which can have no alias.
CODE := -fno-tree-slp-vectorize -fno-common -fPIC -fvisibility=hidden -ffp-contract=off -pthread
COMPILE = $(call step,compile)$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) \
          -MMD -MP -c $< -o $@
# For the end of a COMPILE command whose code gains nothing from more.
LIGHTLY = $(if $(filter -O2 -O3,$(CFLAGS)),-O1)
BARELY = $(if $(filter -O1 -O2 -O3,$(CFLAGS)),-Og)
# These start, stop, report or wait for the kernel.
COLD := $(addsuffix /%,$(filter-out tools/checked,$(wildcard tools/*))) shm/job/% shm/settings/% \
        $(patsubst %,lib/%/%,dynamic errors explore info lifecycle session shuffle steer tool)
# These set things up, observe, or do little beside the code that they call.
UNHURRIED := coll/algorithms/% \
             $(patsubst %,lib/%/%,abi check construct inspect io monitor network topology trace)
effort = $(if $(filter $(COLD),$<),$(BARELY),$(if $(filter $(UNHURRIED),$<),$(LIGHTLY)))
MAKE_FOLDER = $(if $(wildcard $(@D)),,mkdir -p $(@D))
LINK = $(call step,link)$(CC) $(CFLAGS) $(LDFLAGS) -pthread
# Before 2.34, glibc has dlopen() in a library of its own.
LDLIBS := -ldl

# $(call objects,FOLDERS): the objects of the C files in folders that do not depend on the ABI.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

# $(call conda,PACKAGES) makes the prefix of a target in its bin folder. Downloads take turns,
# because they share micromamba's cache.
DOWNLOADS ?= $(BUILD)/downloads
conda = mkdir -p $(DOWNLOADS) && flock $(DOWNLOADS) \
        micromamba create -qy -p $(abspath $(@D)/..) -c conda-forge $(1)

CORE_OBJECTS := $(call objects,shm shm/* dtype coll coll/*)
CORE := $(BUILD)/obj/libcore.a

.PHONY: default all clean
.DELETE_ON_ERROR:
.SUFFIXES:
default: all
	$(if $(IS_SILENT),,@tools/package/summarize $(BUILD) $(VERSION) "$(ABIS)" "$(FC)" \
		"$(filter-out cc,$(CC))")

$(BUILD)/obj/%.o: %.c
	@$(MAKE_FOLDER)
	$(COMPILE) $(effort)

$(CORE): $(CORE_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

include lib/rules.mk $(wildcard lib/*/rules.mk tools/*/rules.mk) test/rules.mk test/lint.mk \
        test/quality.mk test/fuzz/rules.mk test/switching/rules.mk test/portability.mk \
        test/packages/rules.mk test/release/rules.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

clean:
	$(RM) -r $(BUILD)
