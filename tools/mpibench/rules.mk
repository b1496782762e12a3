# mpibench is an ordinary MPI program. Its run path is relative, so that the tree can be moved.

MPIBENCH_OBJECTS := $(call objects,tools/mpibench)

$(MPIBENCH_OBJECTS): $(BUILD)/obj/%.o: %.c $(header.standard)
	@mkdir -p $(@D)
	$(COMPILE) -I$(BUILD)/include

$(BUILD)/bin/mpibench: $(MPIBENCH_OBJECTS) $(library.standard)
	@mkdir -p $(@D)
	$(LINK) $^ -Wl,-rpath,'$$ORIGIN/../lib' -lm -o $@

all: $(if $(filter standard,$(ABIS)),$(BUILD)/bin/mpibench)
