# What `mpicc --check` adds to a program. None of it depends on the ABI.
CHECKED_OBJECTS := $(call objects,tools/checked)
CHECKED_RUNTIME := $(BUILD)/lib/libringmpi_checked.so
CHECKED_HOOKS := $(BUILD)/lib/libringmpi_hooks.a
CHECKED_HEADERS := $(addprefix $(BUILD)/include/,ringmpi_calls.h ringmpi_copies.h)

# These run for each copy and allocation, and stand in for the functions that they call.
$(CHECKED_OBJECTS): override CFLAGS += -O2 -fno-builtin -U_FORTIFY_SOURCE -fno-sanitize=all
$(BUILD)/obj/tools/checked/atomics.o: override CFLAGS += \
	$(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),-mcx16)

$(CHECKED_RUNTIME): $(CHECKED_OBJECTS) $(BUILD)/obj/tools/symbols/elf_symbols.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete,-z,now $^ $(LDLIBS) -o $@

# This goes into users' programs, so it must need nothing that our own flags would.
$(call objects,tools/checked/hooks): override CFLAGS = -O2
$(call objects,tools/checked/hooks): LIGHTLY =

$(CHECKED_HOOKS): $(call objects,tools/checked/hooks)
	@mkdir -p $(@D)
	$(AR) rcs $@ $^

# The linker's flags that send a program's calls to the runtime's stand-ins, for the wrapper.
$(BUILD)/lib/ringmpi/checked.wraps: $(CHECKED_RUNTIME)
	@mkdir -p $(@D)
	nm -D $< | sed -n 's/.* __wrap_/,--wrap=/p' | tr -d '\n' > $@
	test -s $@

# Makes GCC instrument code and yet link no ThreadSanitizer.
$(BUILD)/lib/ringmpi/checked.specs: tools/checked/gcc.specs
	install -D -m 644 $< $@

$(filter %/ringmpi_calls.h,$(CHECKED_HEADERS)): $(GENERATOR) include/checked/calls.h.in
	$(call step,generate)$(PYTHON) -m tools.bindgen checked standard $(@D) $@
	@touch $@

$(filter %/ringmpi_copies.h,$(CHECKED_HEADERS)): include/checked/copies.h
	install -D -m 644 $< $@

# The folders of the other ABIs get links, so that each needs only one -I and one -L.
CHECKED_LINKS := $(foreach abi,$(filter-out standard,$(ABIS)),\
                   $(addprefix $(BUILD)/lib/ringmpi/$(abi)/,libringmpi_checked.so libringmpi_hooks.a) \
                   $(addprefix $(BUILD)/include/ringmpi-$(abi)/,$(notdir $(CHECKED_HEADERS))))

$(CHECKED_LINKS): | $(CHECKED_RUNTIME) $(CHECKED_HOOKS) $(CHECKED_HEADERS)
	@mkdir -p $(@D)
	ln -sf $(if $(filter %.h,$@),..,../..)/$(@F) $@

all: $(CHECKED_HEADERS) $(CHECKED_HOOKS) $(CHECKED_LINKS) \
     $(addprefix $(BUILD)/lib/ringmpi/checked.,wraps specs)
