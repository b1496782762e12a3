# Meson tries every name and takes the highest version, so a name that we lack finds another MPI.
WRAPPER_LINKS := $(addprefix $(BUILD)/bin/,mpicxx mpic++ mpiCC mpif77 mpif90 mpifort)

# mpifort runs the compiler that wrote the modules, unless the tree is for other machines.
USERS_FC ?= $(or $(FC),gfortran)
$(BUILD)/bin/mpicc: tools/wrappers/mpicc Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/; s|@FC@|$(USERS_FC)|' $< > $@
	chmod +x $@

$(WRAPPER_LINKS): | $(BUILD)/bin/mpicc
	ln -sf mpicc $@

WRAPPER_PARTS := $(addprefix $(BUILD)/lib/ringmpi/,fortran-guard checked.sh)

$(WRAPPER_PARTS): $(BUILD)/lib/ringmpi/%: tools/wrappers/%
	install -D $< $@

all: $(BUILD)/bin/mpicc $(WRAPPER_LINKS) $(WRAPPER_PARTS)
