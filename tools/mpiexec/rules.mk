# Binding symbols at once spares the forked launcher from faulting the loader's pages in again.
$(BUILD)/bin/mpiexec: $(call objects,tools/mpiexec tools/mpiexec/flags tools/mpiexec/placement \
                                     tools/diagnose) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -Wl,-z,now $^ -o $@

$(BUILD)/bin/mpirun: | $(BUILD)/bin/mpiexec
	ln -sf mpiexec $@

# The loader runs this before any sanitizer's or profiler's runtime is there.
$(BUILD)/lib/ringmpi/audit.so: tools/mpiexec/audit/audit.c tools/mpiexec/sonames.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) -O2 -shared $< -o $@

# A folder for LD_LIBRARY_PATH that, unlike an installed lib/, holds nothing else.
$(BUILD)/lib/ringmpi/standard/libmpi_abi.so.1: | $(library.standard)
	@mkdir -p $(@D)
	ln -sf ../../$(@F) $@

all: $(BUILD)/bin/mpiexec $(BUILD)/bin/mpirun $(BUILD)/lib/ringmpi/audit.so \
     $(BUILD)/lib/ringmpi/standard/libmpi_abi.so.1

COMPLETIONS := $(addprefix $(BUILD)/share/bash-completion/completions/,mpiexec mpirun)

$(COMPLETIONS): tools/mpiexec/completion.bash
	install -D -m 644 $< $@

all: $(COMPLETIONS)
