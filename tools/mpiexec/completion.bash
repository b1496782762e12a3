# shellcheck shell=bash
# Bash completion for mpiexec and mpirun. The flags come from --help, so they never go stale.

# Prints a line for each flag: its name, and the word for its value if it takes one.
_ringmpi_flags() {
    "$1" --help all 2>/dev/null | sed -nE 's/^  (-[-A-Za-z]+(, -[-A-Za-z]+)*)( [^ ]+)?.*/\1\3/p' |
        tr -d , | awk '{ value = $NF ~ /^-/ ? "" : $NF
                         for (i = 1; $i ~ /^-/; i++) if (!seen[$i]++) print $i, value }'
}

_ringmpi_value_of() {
    _ringmpi_flags "$1" | awk -v flag="$2" '$1 == flag || $1 == "-" flag { print $2 }'
}

_ringmpi_topics() {
    "$1" --help 2>/dev/null | sed -n '/TOPIC/,/^$/p' | sed 's/.*://; s/ or / /' | tr -d ,.
}

_ringmpi_mpiexec() {
    local word=$2 previous=$3 choices
    local parts="hwthread core l1cache l2cache l3cache numa socket"
    previous=${previous/#--/-}
    case $previous in
    -abi) choices=(-W "standard mpich openmpi") ;;
    -network) choices=(-W "ethernet infiniband") ;;
    -bind-to) choices=(-W "none $parts") ;;
    -map-by) choices=(-W "slot node $parts ppr: pe-list= rankfile:file=") ;;
    -rank-by) choices=(-W "slot node fill span") ;;
    -display) choices=(-W "allocation bindings map topo comm") ;;
    -output) choices=(-W "tag rank timestamp merge file= dir=") ;;
    -stdin) choices=(-W "0 all none") ;;
    -H | -host | -hosts) choices=(-W "localhost $HOSTNAME") ;;
    -x | -env | -genv | -set-env | -unset-env) choices=(-e) ;;
    -h | -help) choices=(-W "$(_ringmpi_topics "$1")") ;;
    *)
        case $(_ringmpi_value_of "$1" "$previous") in
        FILE*) choices=(-f) ;;
        FOLDER*) choices=(-d) ;;
        ?*) return ;;
        *)
            choices=(-cf)
            [[ $word != -* ]] || choices=(-W "$(_ringmpi_flags "$1" | cut -d ' ' -f 1)")
            ;;
        esac
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -o filenames -F _ringmpi_mpiexec mpiexec mpirun
