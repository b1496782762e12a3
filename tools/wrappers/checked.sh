# shellcheck shell=sh disable=SC2034,SC2154 # mpicc sources this for --check, and shares variables.
# The compiler's ThreadSanitizer pass makes a call for each load and store, which the runtime in
# tools/checked answers.

checked=$prefix/lib/ringmpi

# A function that ends in a jump could not tell the runtime of its return.
compile_flags="$compile_flags -g -fsanitize=thread -fno-optimize-sibling-calls"
[ "$language" = Fortran ] || compile_flags="$compile_flags -DRINGMPI_CHECKED"
link_flags="$link_flags -Wl$(cat "$checked/checked.wraps") -lringmpi_hooks -lringmpi_checked"

# shellcheck disable=SC2086
release=$($compiler -dumpversion 2>/dev/null) || release=0

# Neither compiler is to link its own ThreadSanitizer.
# shellcheck disable=SC2086
case $($compiler --version 2>/dev/null) in
*clang*)
    driver_flag=-fno-sanitize-link-runtime
    compile_flags="$compile_flags -gdwarf-aranges"
    [ "${release%%.*}" -lt 11 ] ||
        compile_flags="$compile_flags -Xclang -mllvm -Xclang -tsan-distinguish-volatile"
    ;;
*)
    [ "${release%%.*}" -lt 11 ] ||
        compile_flags="$compile_flags --param=tsan-distinguish-volatile=1 -Wno-tsan"
    driver_flag=-specs=$checked/checked.specs
    # The runtime finds a variable by its place in the frame, and a function by its own one range.
    compile_flags="$compile_flags -fstack-reuse=none -fno-ipa-icf"
    compile_flags="$compile_flags -fno-reorder-blocks-and-partition"
    # GCC does not instrument the copies that it expands in place.
    [ "$language" = Fortran ] || compile_flags="$compile_flags -include ringmpi_copies.h"
    for function in memcpy memmove mempcpy memset memcmp memchr bcopy bzero strcpy stpcpy \
        strncpy strcat strncat strlen strcmp strncmp sprintf snprintf; do
        [ "$language" = Fortran ] || compile_flags="$compile_flags -fno-builtin-$function"
    done
    ;;
esac

# The macros in mpi.h do not compile where a file defines an MPI function, or where a comma in
# braces or angle brackets comes before a buffer. Such a file is checked without them.
compile_checked() {
    for argument; do
        [ "$argument" != - ] || exec "$@"
    done
    if { messages=$("$@" 2>&1 >&3 3>&-); } 3>&1; then
        [ -z "$messages" ] || printf '%s\n' "$messages" >&2
        exit 0
    fi
    "$@" -DRINGMPI_NO_MACROS || exit
    printf '%s: note: %s\n' "$name" \
        "the macros of --check do not suit this source, so its buffers' C types go unchecked" >&2
    exit 0
}
