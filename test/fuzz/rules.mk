# `make fuzz` runs libFuzzer on each parser of files that users write, and on the readers of a
# segment that a rank has overwritten, for FUZZ_SECONDS each.
# An input that fails is kept in $(BUILD)/fuzz/, and the program there takes it as an argument.

FUZZ_SECONDS ?= 20
# 0 picks a new seed for each run.
FUZZ_SEED ?= 0
FUZZ_TARGETS := $(notdir $(wildcard test/fuzz/seeds/*))
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZED := test/fuzz/isolation $(addprefix coll/choice/,catalog policy tuning) \
          tools/settings/spelling \
          $(basename $(wildcard $(PLANNING_FOLDERS:%=%/*.c)))

$(BUILD)/obj/fuzz/%.o: %.c
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(FUZZ_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/fuzz/segment: $(BUILD)/obj/tools/diagnose/page.o $(patsubst %.c,$(BUILD)/obj/fuzz/%.o, \
        shm/job/diagnosis.c shm/job/connections.c tools/mpips/table.c \
        $(wildcard $(addsuffix /*.c,tools/diagnose tools/findings tools/symbols tools/writing)) \
        tools/settings/mistakes.c)

$(FUZZ_TARGETS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/obj/fuzz/test/fuzz/%.o \
        $(FUZZED:%=$(BUILD)/obj/fuzz/%.o) $(CORE)
	@mkdir -p $(@D)
	clang $(FUZZ_FLAGS) -Wl,--wrap=fopen,--wrap=getifaddrs,--wrap=elf_open \
		$(filter %.o,$^) $(CORE) -o $@

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/%
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_funcs=0 \
		-seed=$(FUZZ_SEED) -print_final_stats=1 -artifact_prefix=$<- $<.corpus test/fuzz/seeds/$*
