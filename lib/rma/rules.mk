# LeakSanitizer follows frame pointers from malloc() to the line that called MPI_Alloc_mem.
%/lib/rma/memory.o %/bindings/memory.o: CODE += -fno-omit-frame-pointer
