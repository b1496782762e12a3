# `make test` builds and runs everything; `make test ONLY=jobs/p2p` takes the tests below a path.

ONLY ?=
CHECK_LIBS ?= $$(pkg-config --libs check)
test_sources = $(filter $(addsuffix %,$(addprefix test/,$(or $(ONLY),$(1)))), \
                        $(wildcard test/$(1)/*/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call test_sources,unit))
JOB_TESTS := $(patsubst %.c,$(BUILD)/%,$(call test_sources,jobs))

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CHECK_LIBS) -o $@

$(BUILD)/obj/test/jobs/%.o: test/jobs/%.c $(header.standard)
	@mkdir -p $(@D)
	$(COMPILE) -I$(BUILD)/include

$(JOB_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o | all
	@mkdir -p $(@D)
	RINGMPI_CC="$(CC)" $(BUILD)/bin/mpicc $(CFLAGS) $(LDFLAGS) -pthread $< -lm -o $@

.PHONY: test test-programs
test-programs: all $(BUILD)/test/benchmarks/copy $(UNIT_TESTS) $(JOB_TESTS)

test: test-programs
	BUILD=$(BUILD) $(PYTHON) test/run.py $(ONLY)

# `make soak` runs the stress scenarios at full size; see test/README.md.
SOAK_SECONDS ?= 600
.PHONY: soak
soak: all
	BUILD=$(BUILD) SOAK_SECONDS=$(SOAK_SECONDS) $(PYTHON) -m unittest discover --verbose --buffer \
		--start-directory test/scenarios/stress --top-level-directory .

$(BUILD)/test/benchmarks/copy: $(BUILD)/obj/test/benchmarks/copy.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

.PHONY: time-copies
time-copies: $(BUILD)/test/benchmarks/copy
	$<
