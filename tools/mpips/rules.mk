$(BUILD)/bin/mpips: $(call objects,tools/mpips) \
                    $(addprefix $(BUILD)/obj/tools/diagnose/,world.o picture.o places.o) \
                    $(addprefix $(BUILD)/obj/tools/diagnose/,listing.o untrusted.o) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

all: $(BUILD)/bin/mpips
