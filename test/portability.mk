# Builds with the oldest tools that RingMPI supports, with musl and with flang. See test/README.md.

OLD_SYSTEM := $(abspath $(DOWNLOADS))/old-system
OLD_TOOLS := $(OLD_SYSTEM)/bin/x86_64-conda-linux-gnu-
OLD_LIBC := $(OLD_SYSTEM)/x86_64-conda-linux-gnu/sysroot/lib64
# The programs run on that glibc too.
OLD_LOADING := -Wl,--dynamic-linker=$(OLD_LIBC)/ld-linux-x86-64.so.2,-rpath,$(OLD_LIBC)
OLD_BUILD := BUILD=$(BUILD)-old CC=$(OLD_TOOLS)gcc FC=$(OLD_TOOLS)gfortran CFLAGS=-O0 ABIS=standard \
             LDFLAGS=$(OLD_LOADING) USERS_FC="$(OLD_TOOLS)gfortran $(OLD_LOADING)"
OLD_SYSTEM_TESTS := jobs/p2p/sizes jobs/coll/movement jobs/rma/model jobs/dynamic jobs/session \
                    scenarios/test_fortran.Examples

$(OLD_TOOLS)gcc:
	$(call conda,gcc_linux-64=8 gfortran_linux-64=8 sysroot_linux-64=2.17 python=3.6)

.PHONY: test-old-system test-musl test-flang
test-old-system: $(OLD_TOOLS)gcc
	$(MAKE) $(OLD_BUILD) PYTHON=$(OLD_SYSTEM)/bin/python3 all
	$(MAKE) $(OLD_BUILD) test ONLY="$(or $(ONLY),$(OLD_SYSTEM_TESTS))"

# Some jobs take seccomp's definitions from the kernel's headers, which musl-gcc does not search.
test-musl:
	$(MAKE) $(C_ONLY) BUILD=$(BUILD)-musl CC=musl-gcc CFLAGS=-O1 CPPFLAGS=-Itest/cross \
		JOB_CFLAGS="-idirafter /usr/include -idirafter /usr/include/$$(uname -m)-linux-gnu" \
		CHECK_LIBS=-lm test ONLY="$(or $(ONLY),unit jobs)"

# First as the user's compiler beside gfortran's modules, and then as the one that builds them.
FLANG ?= $(firstword $(wildcard /usr/bin/flang-new-* /usr/bin/flang-[0-9]*) flang)
OTHER_FORTRAN_TEST := test ONLY=scenarios/test_other_fortran

test-flang:
	OTHER_FC=$(FLANG) $(MAKE) $(OTHER_FORTRAN_TEST)
	OTHER_FC=gfortran $(MAKE) BUILD=$(BUILD)-flang FC=$(FLANG) CFLAGS=-O0 ABIS=standard \
		$(OTHER_FORTRAN_TEST)
