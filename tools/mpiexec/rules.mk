# These turn the command line into a plan and start nothing. Each uses only those after it.
PLANNING_FOLDERS := $(addprefix tools/mpiexec/,flags plan placement reading)

# Binding symbols at once spares the forked launcher from faulting the loader's pages in again.
$(BUILD)/bin/mpiexec: $(call objects,tools/mpiexec $(PLANNING_FOLDERS) tools/diagnose) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -Wl,-z,now $(filter %.o,$^) $(CORE) $(LDLIBS) -o $@

$(BUILD)/bin/mpirun: | $(BUILD)/bin/mpiexec
	ln -sf mpiexec $@

# The loader runs this before libc or any sanitizer's or profiler's runtime is there.
$(BUILD)/lib/ringmpi/audit.so: $(wildcard tools/mpiexec/audit/*) tools/mpiexec/sonames.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) -O2 -ffreestanding -fno-stack-protector \
		-shared -nostdlib -Wl,-z,defs $(filter %.c,$^) -o $@

$(BUILD)/lib/ringmpi/audit.supp: tools/mpiexec/audit/audit.supp
	install -D -m 644 $< $@

# Each ABI has a folder that, unlike an installed lib/, holds nothing else.
STANDARD_LINKS := $(addprefix $(BUILD)/lib/ringmpi/standard/,libmpi_abi.so.1 \
                    $(if $(FC),libmpifort_abi.so.1))

$(STANDARD_LINKS): $(BUILD)/lib/ringmpi/standard/%: | $(BUILD)/lib/%
	@mkdir -p $(@D)
	ln -sf ../../$(@F) $@

all: $(BUILD)/bin/mpiexec $(BUILD)/bin/mpirun $(addprefix $(BUILD)/lib/ringmpi/audit.,so supp) \
     $(if $(filter standard,$(ABIS)),$(STANDARD_LINKS))

COMPLETIONS := $(addprefix $(BUILD)/share/bash-completion/completions/,mpiexec mpirun)

$(COMPLETIONS): tools/mpiexec/completion.bash
	install -D -m 644 $< $@

all: $(COMPLETIONS)
