# shellcheck shell=bash
# Bash completion for mpibench. Flags and names come from the program, so they never go stale.

_ringmpi_mpibench() {
    local word=$2 previous=$3 choices
    case $previous in
    --type) choices=(-W "char short int long float double complex") ;;
    --op) choices=(-W "sum prod min max minloc maxloc band bor bxor land lor lxor user") ;;
    --csv | --json | --html | --svg | --tune) choices=(-f) ;;
    --sizes | --ranks | --trials | --time | --memory | --label | --fail-above) return ;;
    *)
        if [[ $word == -* ]]; then
            choices=(-W "$("$1" --help 2>/dev/null | grep -oE -- '--[a-z-]+' | sort -u)")
        else
            choices=(-f -W "all $("$1" --list 2>/dev/null | awk '{ print $1 }')")
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -o filenames -F _ringmpi_mpibench mpibench
