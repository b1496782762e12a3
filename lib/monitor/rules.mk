# Stacks come from the compiler's unwinder. Linked in, it needs no loading at start-up or in a crash.
LIBRARY_LIBS += -static-libgcc
