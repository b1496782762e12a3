$(BUILD)/obj/tools/scale/page.o: tools/scale/page.S tools/diagnose/page/style.css \
                                 tools/diagnose/page/common.js $(wildcard tools/scale/page/*)
	@mkdir -p $(@D)
	$(CC) -c $< -o $@

$(BUILD)/bin/mpiexec: $(call objects,tools/scale) $(BUILD)/obj/tools/scale/page.o
