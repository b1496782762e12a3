# Checks that each need a build of their own, in a folder beside $(BUILD). See test/README.md.

.PHONY: sanitize sanitize-address sanitize-thread sanitize-order coverage test-aarch64 test-emulated growth

C_ONLY := ABIS=standard FC=
DEBUG := -Og -g1 -DRINGMPI_DEBUG

# Scenarios are left out: the programs that they compile would lack the sanitizer's library.
ADDRESS_TESTS ?= unit jobs
THREAD_TESTS ?= $(patsubst test/%.c,%,$(shell grep -l pthread_create test/jobs/*/*.c)) \
                jobs/rma/passive

sanitize:
	$(MAKE) sanitize-address
	$(MAKE) sanitize-thread
	$(MAKE) sanitize-order

sanitize-address:
	ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
	$(MAKE) $(C_ONLY) BUILD=$(BUILD)-address \
		CFLAGS="$(DEBUG) -fsanitize=address,undefined -fno-sanitize-recover=all" \
		test ONLY="$(ADDRESS_TESTS)"

# The sanitizer does not model fences, which here only order one process against another.
sanitize-thread:
	TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(C_ONLY) BUILD=$(BUILD)-thread \
		CFLAGS="$(DEBUG) -fsanitize=thread -Wno-tsan" test ONLY="$(THREAD_TESTS)"

# The linker drops whatever of the product's files the scenarios do not reach.
ORDER_SOURCES := $(wildcard test/order/*.c) \
                 $(patsubst %,shm/%.c,copy doorbell os/futex handover turns wait) \
                 $(patsubst %,lib/%.c,rma/lock rma/passive object/lock) \
                 $(patsubst %,lib/collective/%.c,board cache execution mismatch plan publish \
                                                 read reducer staging)

$(BUILD)/obj/order/%.o: override CFLAGS := -O1 -g1 -fsanitize=thread -Wno-tsan \
                                             -ffunction-sections -fdata-sections
$(BUILD)/obj/order/%.o: %.c | $(generated.standard)
	@mkdir -p $(@D)
	$(COMPILE) -I$(BUILD)/gen/standard -include test/order/weaken.h

$(BUILD)/test/order: $(patsubst %.c,$(BUILD)/obj/order/%.o,$(ORDER_SOURCES)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=thread -Wl,--gc-sections,--wrap=doorbell_fence_wakers $^ -o $@

sanitize-order: $(BUILD)/test/order
	TSAN_OPTIONS="halt_on_error=1 atexit_sleep_ms=0" $<

GROWTH_SOURCES := $(wildcard test/growth/*.c)

$(BUILD)/test/growth: $(GROWTH_SOURCES) test/growth/growth.h | all
	@mkdir -p $(@D)
	$(BUILD)/bin/mpicc $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(GROWTH_SOURCES) -o $@

growth: all $(BUILD)/test/growth
	$(PYTHON) test/growth/measure.py $(BUILD) $(ONLY)

LEAST_COVERAGE := 90
COVERED := $(BUILD)-coverage

$(COVERED)/exit.o: test/coverage/exit.c
	@mkdir -p $(@D)
	$(COMPILE)

coverage: $(COVERED)/exit.o
	find $(COVERED) -name '*.gcda' -delete
	$(MAKE) BUILD=$(COVERED) CFLAGS="-O0 -g --coverage" \
		LDFLAGS="-Wl,--wrap=_exit,--exclude-libs=libgcov.a $(abspath $<)" test
	$(PYTHON) test/coverage/report.py $(COVERED) $(LEAST_COVERAGE)

CROSS_ROOT := /usr/aarch64-linux-gnu
EMULATOR := qemu-aarch64 -L $(CROSS_ROOT)
EMULATED_JOBS := jobs/p2p/sizes jobs/datatype/operations jobs/rma/model jobs/rma/contention

# The sysroot hides the headers of this machine's optional libraries.
test-aarch64:
	$(MAKE) $(C_ONLY) BUILD=$(BUILD)-aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
		CFLAGS=-O1 CPPFLAGS="--sysroot=$(CROSS_ROOT) -Itest/cross" CHECK_LIBS=-lm \
		test-emulated ONLY="unit $(EMULATED_JOBS)"

test-emulated: $(addsuffix .emulated,$(UNIT_TESTS) $(JOB_TESTS))

$(UNIT_TESTS:%=%.emulated): %.emulated: %
	timeout 120 $(EMULATOR) $< && echo "ok   $<"

$(JOB_TESTS:%=%.emulated): %.emulated: %
	timeout 120 $(EMULATOR) $(BUILD)/bin/mpiexec -n 3 $(EMULATOR) $< && echo "ok   $<"
