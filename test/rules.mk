# `make test` builds and runs everything; `make test ONLY=jobs/p2p` takes the tests below a path.

ONLY ?=
CHECK_LIBS ?= $$(pkg-config --libs check)
test_sources = $(filter $(addsuffix %,$(addprefix test/,$(or $(ONLY),$(1)))), \
                        $(wildcard test/$(1)/*/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call test_sources,unit))
JOB_ABI ?= standard
JOB_FOLDER := test$(if $(filter-out standard,$(JOB_ABI)),-$(JOB_ABI))
JOB_TESTS := $(patsubst test/%.c,$(BUILD)/$(JOB_FOLDER)/%,$(call test_sources,jobs))

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CHECK_LIBS) -o $@

$(BUILD)/obj/$(JOB_FOLDER)/jobs/%.o: test/jobs/%.c $(header.$(JOB_ABI))
	@mkdir -p $(@D)
	$(COMPILE) -I$(dir $(header.$(JOB_ABI))) $(JOB_CFLAGS)

$(JOB_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o | all
	@mkdir -p $(@D)
	RINGMPI_CC="$(CC)" $(BUILD)/bin/mpicc --abi=$(JOB_ABI) $(CFLAGS) $(LDFLAGS) -pthread $< -lm -o $@

.PHONY: test test-programs test-openmpi
test-programs: all $(BUILD)/test/benchmarks/copy $(UNIT_TESTS) $(JOB_TESTS)

test: test-programs
	BUILD=$(BUILD) JOB_FOLDER=$(JOB_FOLDER) $(PYTHON) test/run.py $(ONLY)

test-openmpi:
	$(MAKE) test JOB_ABI=openmpi JOB_CFLAGS="-O1 -g1" ONLY="$(or $(ONLY),jobs)"

.PHONY: test-manual course-pictures
test-manual: all
	BUILD=$(BUILD) MANUAL_TARGET=$@ TIME_LIMIT=900 $(PYTHON) test/run.py scenarios/test_manual

EXPLORE_PROGRAMS ?= 1000
.PHONY: test-explore
test-explore: all
	BUILD=$(BUILD) EXPLORE_PROGRAMS=$(EXPLORE_PROGRAMS) $(PYTHON) -m unittest discover --verbose \
		--start-directory test/scenarios/explore --top-level-directory .

course-pictures: all
	BUILD=$(BUILD) $(PYTHON) -m test.manual.pictures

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

.PHONY: compare-simgrid
compare-simgrid: all
	BUILD=$(BUILD) $(PYTHON) -m test.simgrid $(ONLY)
