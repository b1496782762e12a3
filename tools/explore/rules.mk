$(BUILD)/bin/mpiexec: $(call objects,tools/explore)
