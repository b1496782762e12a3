$(BUILD)/obj/tools/diagnose/page.o: tools/diagnose/page.S $(wildcard tools/diagnose/page/*)
	@mkdir -p $(@D)
	$(CC) -c $< -o $@

$(BUILD)/bin/mpiexec: $(BUILD)/obj/tools/diagnose/page.o
$(BUILD)/bin/mpiexec: $(call objects,tools/symbols tools/findings tools/settings tools/writing)
