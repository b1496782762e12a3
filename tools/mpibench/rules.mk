# mpibench is an ordinary MPI program. Its run path is relative, so that the tree can be moved.

MPIBENCH_OBJECTS := $(call objects,tools/mpibench)

$(MPIBENCH_OBJECTS): $(BUILD)/obj/%.o: %.c $(header.standard)
	@mkdir -p $(@D)
	$(COMPILE) -I$(BUILD)/include

$(BUILD)/bin/mpibench: $(MPIBENCH_OBJECTS) $(library.standard)
	@mkdir -p $(@D)
	$(LINK) $^ -Wl,-rpath,'$$ORIGIN/../lib' -lm -o $@

# The source is installed for building with other MPIs. It is copied afresh, since users build *.c.
MPIBENCH_SOURCES := $(wildcard tools/mpibench/*.[ch]) tools/mpibench/compare
MPIBENCH_COMPARE := $(BUILD)/share/ringmpi/mpibench/compare

$(MPIBENCH_COMPARE): $(MPIBENCH_SOURCES)
	$(RM) -r $(@D)
	mkdir -p $(@D)
	cp $^ $(@D)

MPIBENCH_COMPLETION := $(BUILD)/share/bash-completion/completions/mpibench

$(MPIBENCH_COMPLETION): tools/mpibench/completion.bash
	install -D -m 644 $< $@

all: $(if $(filter standard,$(ABIS)),$(BUILD)/bin/mpibench $(MPIBENCH_COMPARE) \
                                     $(MPIBENCH_COMPLETION))

.PHONY: compare
compare: all
	@$(PYTHON) $(MPIBENCH_COMPARE) --output $(BUILD)/comparison $(addprefix --mpi ,$(MPIS)) \
		$(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(RANKS),-n $(RANKS)) $(ONLY) $(ARGS)
