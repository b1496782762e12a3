# shellcheck shell=bash
# Bash completion for the compiler wrappers, mpips and the mpd commands. The flags come from the
# first paragraph of --help, so they never go stale.

_ringmpi_own_flags() {
    "$1" --help 2>/dev/null | sed '/^$/q' | grep -oE -- '[[ ]--?[a-z][-a-z]*[=:]?' | cut -c 2-
}

_ringmpi_command() {
    local word=$2 previous=$3 choices
    # Bash splits a word at = and :, and completes only what follows.
    case ${COMP_LINE:0:COMP_POINT-${#word}} in
    *--abi=) choices="standard mpich openmpi" ;;
    *-showme:) choices="command compile link incdirs libdirs libs version" ;;
    *)
        if [[ $word == -* ]]; then
            choices=$(_ringmpi_own_flags "$1")
        elif [[ ${1##*/} == mpips || ${1##*/} == mpdkilljob || $previous == -j ]]; then
            choices=$("${1%"${1##*/}"}mpips" 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    [[ ${COMPREPLY[*]} != *[=:] ]] || compopt -o nospace 2>/dev/null
}

complete -o default -F _ringmpi_command mpicc mpicxx mpic++ mpiCC mpif77 mpif90 mpifort mpips \
    mpdboot mpdtrace mpdlistjobs mpdkilljob mpdallexit
