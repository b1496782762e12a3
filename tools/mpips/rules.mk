$(BUILD)/bin/mpips: $(call objects,tools/mpips tools/symbols) \
                    $(addprefix $(BUILD)/obj/tools/diagnose/,world.o picture.o) \
                    $(addprefix $(BUILD)/obj/tools/diagnose/,listing.o proc.o untrusted.o) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@

all: $(BUILD)/bin/mpips
