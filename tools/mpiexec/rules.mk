$(BUILD)/bin/mpiexec: $(call objects,tools/mpiexec) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

$(BUILD)/bin/mpirun: | $(BUILD)/bin/mpiexec
	ln -sf mpiexec $@

all: $(BUILD)/bin/mpiexec $(BUILD)/bin/mpirun
