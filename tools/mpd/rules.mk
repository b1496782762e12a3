MPD_LINKS := $(addprefix $(BUILD)/bin/,mpdtrace mpdlistjobs mpdkilljob mpdallexit)

$(BUILD)/bin/mpdboot: $(call objects,tools/mpd) \
        $(patsubst %,$(BUILD)/obj/tools/mpiexec/%.o,hosts refusal text this_machine words) \
        $(BUILD)/obj/tools/mpiexec/placement/topology.o \
        $(patsubst %,$(BUILD)/obj/tools/diagnose/%.o,listing untrusted) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

$(MPD_LINKS): | $(BUILD)/bin/mpdboot
	ln -sf mpdboot $@

all: $(BUILD)/bin/mpdboot $(MPD_LINKS)
