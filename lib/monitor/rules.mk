# Stacks come from the compiler's unwinder. Linked in, it needs no loading at start-up or in a crash.
LIBRARY_LIBS += -static-libgcc
# musl-gcc needs help with that.
LIBRARY_LIBS += -Wl,--eh-frame-hdr
$(foreach abi,$(ABIS),$(library.$(abi))): $(BUILD)/obj/tools/package/musl_gcc.o
