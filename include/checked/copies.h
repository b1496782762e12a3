/* Part of mpi.h under `mpicc --check`. GCC does not instrument the copies that it expands in
 * place, so its built-in functions become calls, which the runtime sees. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__ASSEMBLER__) && !defined(RINGMPI_COPY)
#pragma GCC system_header

#define RINGMPI_COPY(name, ...)                                                                    \
    extern void *ringmpi_##name(void *, __VA_ARGS__) __asm__(#name) __attribute__((__nothrow__))

#ifdef __cplusplus
extern "C" {
#endif

RINGMPI_COPY(memcpy, const void *, __SIZE_TYPE__);
RINGMPI_COPY(memmove, const void *, __SIZE_TYPE__);
RINGMPI_COPY(mempcpy, const void *, __SIZE_TYPE__);
RINGMPI_COPY(memset, int, __SIZE_TYPE__);
RINGMPI_COPY(__memcpy_chk, const void *, __SIZE_TYPE__, __SIZE_TYPE__);
RINGMPI_COPY(__memmove_chk, const void *, __SIZE_TYPE__, __SIZE_TYPE__);
RINGMPI_COPY(__mempcpy_chk, const void *, __SIZE_TYPE__, __SIZE_TYPE__);
RINGMPI_COPY(__memset_chk, int, __SIZE_TYPE__, __SIZE_TYPE__);
RINGMPI_COPY(__strcpy_chk, const char *, __SIZE_TYPE__);
RINGMPI_COPY(__stpcpy_chk, const char *, __SIZE_TYPE__);
RINGMPI_COPY(__strncpy_chk, const char *, __SIZE_TYPE__, __SIZE_TYPE__);

#ifdef __cplusplus
}
#endif

#define __builtin_memcpy(...) ringmpi_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) ringmpi_memmove(__VA_ARGS__)
#define __builtin_mempcpy(...) ringmpi_mempcpy(__VA_ARGS__)
#define __builtin_memset(...) ringmpi_memset(__VA_ARGS__)
#define __builtin___memcpy_chk(...) ringmpi___memcpy_chk(__VA_ARGS__)
#define __builtin___memmove_chk(...) ringmpi___memmove_chk(__VA_ARGS__)
#define __builtin___mempcpy_chk(...) ringmpi___mempcpy_chk(__VA_ARGS__)
#define __builtin___memset_chk(...) ringmpi___memset_chk(__VA_ARGS__)
#define __builtin___strcpy_chk(...) ((char *)ringmpi___strcpy_chk(__VA_ARGS__))
#define __builtin___stpcpy_chk(...) ((char *)ringmpi___stpcpy_chk(__VA_ARGS__))
#define __builtin___strncpy_chk(...) ((char *)ringmpi___strncpy_chk(__VA_ARGS__))

#endif
