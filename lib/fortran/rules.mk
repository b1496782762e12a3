# The Fortran bindings: mpif.h, the two modules, and a library of their own, which is nearly all
# C and needs no Fortran run-time library. `make FC=` leaves them out.

ifeq ($(origin FC),default)
FC := $(if $(shell command -v gfortran),gfortran)
endif
FFLAGS ?= -O2
FC_NAME := $(if $(FC),$(shell $(FC) --version 2>/dev/null | sed q))
FC_IS_GNU := $(filter GNU,$(FC_NAME))
COMPILE_FORTRAN = $(call step,compile)$(FC) $(if $(FC_IS_GNU),-Wall -Wno-c-binding-type $(WERROR)) \
                  $(FFLAGS) -fPIC -Ilib/fortran

FORTRAN_TEMPLATES := $(wildcard lib/fortran/*.in lib/fortran/*.inc)
MODULE_SOURCES := $(BUILD)/share/ringmpi/modules
fortran_library.standard := $(BUILD)/lib/libmpifort_abi.so.1
fortran_library.mpich := $(BUILD)/lib/ringmpi/mpich/libmpifort.so.12
# Open MPI has three, and its own library of this name loads the other two.
fortran_library.openmpi := $(BUILD)/lib/ringmpi/openmpi/libmpi_usempif08.so.40
fortran_links.standard := $(addprefix $(BUILD)/lib/,libmpifort_abi.so libmpifort.so)
fortran_links.mpich := $(addprefix $(BUILD)/lib/ringmpi/mpich/,libmpifort.so libmpichfort.so.12)
fortran_links.openmpi := $(addprefix $(BUILD)/lib/ringmpi/openmpi/,libmpifort.so \
                           libmpi_mpifh.so.40 libmpi_usempi_ignore_tkr.so.40)

# $(1) is the ABI, $(2) the folder for generated files, and $(3) that of the ABI's mpi.h.
define fortran_rules
fortran_objects.$(1) := $(patsubst %.c,$(BUILD)/obj/$(1)/%.o,$(wildcard lib/fortran/*.c)) \
                        $(addprefix $(BUILD)/obj/$(1)/fortran/,frequent.o rare.o)

$(2)/stamp: $(GENERATOR) $(FORTRAN_TEMPLATES)
	$$(call step,generate)$(PYTHON) -m tools.bindgen fortran $(1) $(2) $(3)mpif.h
	@touch $$@
$(3)mpif.h $(addprefix $(2)/,frequent.c rare.c mpi_constants.f90 peer_modules.f90 commons.inc): \
		$(2)/stamp ;
$(foreach module,mpi mpi_f08,$(2)/$(module)_parameters.inc $(2)/$(module)_interfaces.inc): \
		$(2)/stamp ;

$(BUILD)/obj/$(1)/lib/fortran/%.o: lib/fortran/%.c | $(generated.$(1))
	@mkdir -p $$(@D)
	$$(COMPILE) -I$(3)

$(BUILD)/obj/$(1)/fortran/%.o: $(2)/%.c | $(generated.$(1))
	@mkdir -p $$(@D)
	$$(COMPILE) -I$(3) -Wno-missing-prototypes $$(binding_flags)

$(2)/peer_modules.o: $(2)/mpi_constants.o
$(2)/mpi_constants.o $(2)/peer_modules.o: $(2)/%.o: $(2)/%.f90
	$$(COMPILE_FORTRAN) -J$(2) -c $$< -o $$@

# These modules hold no code. gfortran leaves a module's file alone if it has not changed.
$(3)%.mod: lib/fortran/%.f90 $(2)/%_parameters.inc $(2)/%_interfaces.inc $(2)/mpi_constants.o \
		$(FORTRAN_TEMPLATES)
	$$(COMPILE_FORTRAN) -I$(2) -J$(3) -fsyntax-only $$<
	@touch $$@

$(fortran_library.$(1)): $$(fortran_objects.$(1)) $(2)/mpi_constants.o $(2)/peer_modules.o \
		$(BUILD)/obj/shm/base/base.o $(library.$(1))
	$$(LINK) -shared -Wl,-soname,$$(@F),-z,nodelete,--enable-new-dtags,-rpath,'$$$$ORIGIN' $$^ -o $$@

$(fortran_links.$(1)): | $(fortran_library.$(1))
	ln -sf $(notdir $(fortran_library.$(1))) $$@

# Only gfortran's modules contain those that they use.
$(3)mpi_constants.mod: $(2)/mpi_constants.o
	cp $(2)/mpi_constants.mod $$@

# From these, mpifort builds modules for another compiler.
$(MODULE_SOURCES)/$(1)/mpi_constants.f90: $(2)/stamp $(wildcard lib/fortran/*.f90)
	@mkdir -p $$(@D)
	cp lib/fortran/*.f90 $(addprefix lib/fortran/,untyped.inc callbacks.inc) $(2)/*.inc \
		$(2)/mpi_constants.f90 $$(@D)

all: $(3)mpif.h $(3)mpi.mod $(3)mpi_f08.mod $(fortran_library.$(1)) $(fortran_links.$(1)) \
     $(if $(FC_IS_GNU),,$(3)mpi_constants.mod) $(MODULE_SOURCES)/$(1)/mpi_constants.f90
endef

ifneq ($(FC),)
$(foreach abi,$(ABIS),\
	$(eval $(call fortran_rules,$(abi),$(BUILD)/gen/$(abi)/fortran,$(dir $(header.$(abi))))))

# What our modules call and Open MPI lacks goes into the program, which then runs there too.
MODULE_CODE := $(BUILD)/lib/ringmpi/openmpi/libringmpi_modules.a

$(MODULE_CODE): $(BUILD)/gen/openmpi/fortran/mpi_constants.o \
		$(BUILD)/obj/openmpi/lib/fortran/variables.o
	@mkdir -p $(@D)
	$(AR) rcs $@ $^

$(MODULE_SOURCES)/compiler:
	@mkdir -p $(@D)
	$(FC) --version | sed q >$@

$(BUILD)/lib/ringmpi/fortran-compiler.sh: lib/fortran/compiler.sh
	install -D -m 644 $< $@

all: $(if $(filter openmpi,$(ABIS)),$(MODULE_CODE)) $(MODULE_SOURCES)/compiler \
     $(BUILD)/lib/ringmpi/fortran-compiler.sh
endif
