# Installing and packaging. The build tree works anywhere, so installing only copies it.

PREFIX ?= /usr/local
DESTDIR ?=
# Through the environment, so that the shell never parses a path.
install uninstall: export RINGMPI_TARGET = $(DESTDIR)$(PREFIX)

MANUAL_PAGES := $(patsubst docs/man/%,$(BUILD)/share/man/man1/%,$(wildcard docs/man/*.1)) \
                $(BUILD)/share/man/man1/mpiCC.1
DOCUMENTS := $(addprefix $(BUILD)/share/doc/ringmpi/,README.md LICENSE \
               $(wildcard docs/*.md docs/images/* docs/examples/*.* docs/examples/*/*.*))

$(BUILD)/share/doc/ringmpi/%: %
	install -D -m 644 $< $@

$(BUILD)/share/man/man1/%: docs/man/%
	install -D -m 644 $< $@

# In docs/, this name would collide with mpicc.1 wherever file names ignore letter case.
$(BUILD)/share/man/man1/mpiCC.1: | $(BUILD)/share/man/man1/mpicc.1
	[ -e $@ ] || cp docs/man/mpicxx.1 $@

# What mpifort passes to gfortran from version 10 on, and other compilers reject.
FORTRAN_FLAGS = $(shell $(or $(FC),gfortran) -fallow-argument-mismatch -fsyntax-only -x f95 \
                        /dev/null >/dev/null 2>&1 && echo -fallow-argument-mismatch)

$(BUILD)/lib/pkgconfig/ringmpi.pc: tools/package/write-pkg-config Makefile
	$< $(BUILD) $(VERSION) "$(FORTRAN_FLAGS)"

# mpiexec and mpibench have completions of their own.
PLAIN_COMPLETIONS := $(addprefix $(BUILD)/share/bash-completion/completions/,mpicc mpicxx mpic++ \
                       mpiCC mpif77 mpif90 mpifort mpips mpdboot mpdtrace mpdlistjobs mpdkilljob \
                       mpdallexit)

$(PLAIN_COMPLETIONS): tools/package/completion.bash
	install -D -m 644 $< $@

all: $(PLAIN_COMPLETIONS) $(MANUAL_PAGES) $(DOCUMENTS) $(BUILD)/lib/pkgconfig/ringmpi.pc

.PHONY: install uninstall
install: all
	tools/package/install $(BUILD) "$$RINGMPI_TARGET"

uninstall:
	tools/package/uninstall "$$RINGMPI_TARGET"

include tools/package/packages.mk
