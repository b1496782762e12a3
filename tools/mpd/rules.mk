MPD_LINKS := $(addprefix $(BUILD)/bin/,mpdtrace mpdlistjobs mpdkilljob mpdallexit)

$(BUILD)/bin/mpdboot: $(call objects,tools/mpd tools/mpiexec/reading) \
        $(patsubst %,$(BUILD)/obj/tools/mpiexec/placement/%.o,hosts this_machine topology) \
        $(patsubst %,$(BUILD)/obj/tools/diagnose/%.o,listing proc untrusted) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

$(MPD_LINKS): | $(BUILD)/bin/mpdboot
	ln -sf mpdboot $@

all: $(BUILD)/bin/mpdboot $(MPD_LINKS)
