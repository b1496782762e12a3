#!/bin/sh
# The part of mpifort that fits the user's compiler. It sets `compile_flags` and `guard`, and where
# the compiler cannot read the installed modules, `modules` and `libraries`.
# shellcheck disable=SC2034,SC2086,SC2154 # mpifort has the variables, and $compiler is a list.

sources=$prefix/share/ringmpi/modules
users_compiler=$($compiler --version 2>/dev/null | sed q)
read -r builders_compiler <"$sources/compiler"

# Prints 12 for "GNU Fortran (Debian 12.2.0-14) 12.2.0", and 0 for other compilers.
gfortran_version() {
    case $1 in
    'GNU Fortran ('*') '[0-9]*) set -- "${1#*) }" && echo "${1%%.*}" ;;
    *) echo 0 ;;
    esac
}
users_gfortran=$(gfortran_version "$users_compiler")

# gfortran 15 still reads what versions from 8 on wrote.
reads_installed_modules() {
    [ "$users_compiler" != "$builders_compiler" ] || return 0
    set -- "$(gfortran_version "$builders_compiler")"
    [ "$1" -gt 0 ] && [ "$users_gfortran" -ge "$1" ] && [ "$users_gfortran" -le 15 ]
}

# The folder appears whole, since a parallel make runs several of us.
build_modules() (
    mkdir -p "${modules%/*}" && work=$(mktemp -d "$modules.XXXXXX") || exit
    trap 'rm -rf "$work"' EXIT
    case $compiler in
    [!/]*/*) [ ! -e "${compiler%% *}" ] || compiler=$PWD/$compiler ;;
    esac
    cd "$work" || exit
    $compiler -w -O2 -fPIC -c "$sources/$abi/mpi_constants.f90" &&
        $compiler -w -fsyntax-only "$sources/$abi/mpi.f90" &&
        $compiler -w -fsyntax-only "$sources/$abi/mpi_f08.f90" &&
        ar rcs libringmpi_constants.a mpi_constants.o || exit
    mv -T "$work" "$modules" 2>/dev/null || [ -d "$modules" ]
)

use_own_modules() {
    key=$({ echo "$users_compiler" && set +f && cat "$sources/$abi"/*; } | cksum)
    modules=${XDG_CACHE_HOME:-$HOME/.cache}/ringmpi/modules-$abi-${key%% *}
    if [ -d "$modules" ] || build_modules >&2; then
        libraries="ringmpi_constants $libraries"
    else
        printf '%s\n' "$name: warning: cannot build the modules for $users_compiler" \
            "  in $modules, so only mpif.h may work." \
            "  If that folder is the trouble, set XDG_CACHE_HOME to another." >&2
        modules=
    fi
}

[ -z "$users_compiler" ] || reads_installed_modules || use_own_modules

# mpif.h declares no interfaces, and gfortran would reject buffers of two types in one file.
[ "$users_gfortran" -lt 10 ] || compile_flags=-fallow-argument-mismatch

# Only our own mpi_f08 has BIND(C) procedures. The option splits its path at commas.
case $users_gfortran:$abi:$prefix in
0:* | *:openmpi:* | *,*) ;;
*) guard=$prefix/lib/ringmpi/fortran-guard ;;
esac
