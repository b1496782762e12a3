# The library, compiled once for each binary interface.

TABLES := $(wildcard lib/api/table/*.api)
GENERATOR := $(wildcard tools/bindgen/*.py include/*.in) lib/api/constants.txt $(TABLES)
LIB_SOURCES := $(filter-out lib/fortran/%,$(wildcard lib/*/*.c))

header.standard := $(BUILD)/include/mpi.h
header.mpich := $(BUILD)/include/ringmpi-mpich/mpi.h
header.openmpi := $(BUILD)/include/ringmpi-openmpi/mpi.h
library.standard := $(BUILD)/lib/libmpi_abi.so.1
# Off the default path, so that installing RingMPI never displaces a system MPI.
library.mpich := $(BUILD)/lib/ringmpi/mpich/libmpi.so.12
library.openmpi := $(BUILD)/lib/ringmpi/openmpi/libmpi.so.40
links.standard := $(BUILD)/lib/libmpi_abi.so $(BUILD)/lib/libmpi.so
# The second name is the one that Debian's programs ask for.
links.mpich := $(addprefix $(BUILD)/lib/ringmpi/mpich/,libmpi.so libmpich.so.12)
links.openmpi := $(BUILD)/lib/ringmpi/openmpi/libmpi.so

# Bindings only check and pass on, so -O2 pays for its compile time only where calls are shortest.
FAST_SUBJECTS := p2p request rma epoch collective reduction
binding_flags = $(if $(filter $(FAST_SUBJECTS),$*),,\
                  $(if $(filter rare,$*),-O0 -U_FORTIFY_SOURCE,$(LIGHTLY)))
BINDING_FILES := rare $(basename $(notdir $(TABLES)))

# Parsing headers is a third of a small file's time. Builds without optimization do not precompile
# them, and so notice a missing include. ccache would stop caching.
COMPILER_FACTS := $(CC) $(shell command -v $(firstword $(CC)); $(CC) --version 2>/dev/null)
PRECOMPILES := $(and $(filter -Og -O1 -O2 -O3,$(CFLAGS)),$(findstring Free Software,$(COMPILER_FACTS)),\
                 $(if $(findstring ccache,$(COMPILER_FACTS)),,yes))

define library_rules
prelude.$(1) := $(if $(PRECOMPILES),$(BUILD)/obj/$(1)/prelude.h.gch)
generated.$(1) := $(BUILD)/gen/$(1)/stamp
bindings.$(1) := $(BINDING_FILES:%=$(BUILD)/gen/$(1)/%.c)
objects.$(1) := $(patsubst %.c,$(BUILD)/obj/$(1)/%.o,$(LIB_SOURCES)) \
                $(BINDING_FILES:%=$(BUILD)/obj/$(1)/bindings/%.o)

# The generator leaves unchanged files alone, so a change rebuilds only what it touches.
$$(generated.$(1)): $(GENERATOR)
	$$(call step,generate)$(PYTHON) -m tools.bindgen c $(1) $$(@D) $(header.$(1))
	@touch $$@
$(header.$(1)) $$(bindings.$(1)) $(BUILD)/gen/$(1)/mpi_definitions.h: $$(generated.$(1)) ;
$(BUILD)/gen/$(1)/impl/%.h: $$(generated.$(1)) ;

includes.$(1) := -I$(BUILD)/gen/$(1) $$(patsubst %.gch,-include %,$$(prelude.$(1)))
# This one calls MPI as a program does, through mpi.h.
$(BUILD)/obj/$(1)/lib/abi/fault_tolerance.o: includes.$(1) :=

# The copy serves wherever other flags make GCC refuse the precompiled one.
$(BUILD)/obj/$(1)/prelude.h.gch: lib/api/prelude.h | $$(generated.$(1))
	install -D -m 644 $$< $$(basename $$@)
	$$(COMPILE) -I$(BUILD)/gen/$(1)

$(BUILD)/obj/$(1)/lib/%.o: lib/%.c $$(prelude.$(1)) | $$(generated.$(1))
	@$$(MAKE_FOLDER)
	$$(COMPILE) $$(includes.$(1)) -I$(dir $(header.$(1))) $$(effort)

$(BUILD)/obj/$(1)/bindings/%.o: $(BUILD)/gen/$(1)/%.c $$(prelude.$(1))
	@$$(MAKE_FOLDER)
	$$(COMPILE) $$(includes.$(1)) -Wno-missing-prototypes $$(binding_flags)

$(library.$(1)): $$(objects.$(1)) $(CORE_OBJECTS)
	@mkdir -p $$(@D)
	$$(LINK) -shared -Wl,-soname,$$(@F) $$^ $$(LIBRARY_LIBS) $(LDLIBS) -o $$@

$(links.$(1)): | $(library.$(1))
	ln -sf $(notdir $(library.$(1))) $$@

all: $(header.$(1)) $(library.$(1)) $(links.$(1))
endef

$(foreach abi,$(ABIS),$(eval $(call library_rules,$(abi))))

# MPICH's C++ classes are left out, but its mpicxx links this library into every program.
CXX_LIBRARIES := $(addprefix $(BUILD)/lib/ringmpi/mpich/,libmpicxx.so.12 libmpichcxx.so.12)

$(CXX_LIBRARIES):
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) -xc /dev/null -o $@

OPENMPI_CXX_LIBRARY := $(BUILD)/lib/ringmpi/openmpi/libmpi_cxx.so.40

$(OPENMPI_CXX_LIBRARY): $(call objects,lib/abi/cxx) $(BUILD)/obj/shm/base/base.o
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) $^ -o $@

all: $(if $(filter mpich,$(ABIS)),$(CXX_LIBRARIES)) \
     $(if $(filter openmpi,$(ABIS)),$(OPENMPI_CXX_LIBRARY))
