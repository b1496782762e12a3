# shellcheck shell=bash
# Bash completion for mpiexec and mpirun. The flags come from --help, so they never go stale.

_ringmpi_flags() {
    "$1" --help 2>/dev/null | sed -nE 's/^  (-[-A-Za-z]+(, -[-A-Za-z]+)*).*/\1/p' | tr -d ,
}

_ringmpi_mpiexec() {
    local word=$2 previous=$3 choices
    local parts="hwthread core l1cache l2cache l3cache numa socket"
    previous=${previous#-}
    case -${previous#-} in
    -abi) choices=(-W "standard mpich openmpi") ;;
    -bind-to) choices=(-W "none $parts") ;;
    -map-by) choices=(-W "slot node $parts ppr: pe-list= rankfile:file=") ;;
    -rank-by) choices=(-W "slot node fill span") ;;
    -display) choices=(-W "allocation bindings map topo comm") ;;
    -output) choices=(-W "tag rank timestamp merge file= dir=") ;;
    -stdin) choices=(-W "0 all none") ;;
    -H | -host | -hosts) choices=(-W "localhost $HOSTNAME") ;;
    -x | -env | -genv | -set-env | -unset-env) choices=(-e) ;;
    -wdir | -wd | -gwdir | -path | -output-filename | -output-directory) choices=(-d) ;;
    -f | -hostfile | -machinefile | -configfile | -app | -trace | -report) choices=(-f) ;;
    -findings | -suppress | -csv) choices=(-f) ;;
    -output-limit | -memory-limit) return ;;
    -rf | -rankfile | -tune | -report-pid) choices=(-f) ;;
    -cpu-set | -cpu-list | -cpus-per-proc | -npersocket) return ;;
    -n | -np | -nodes | -scale | -ppn | -npernode | -gdb | -shuffle | -timeout) return ;;
    *) if [[ $word == -* ]]; then choices=(-W "$(_ringmpi_flags "$1")"); else choices=(-cf); fi ;;
    esac
    mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -o filenames -F _ringmpi_mpiexec mpiexec mpirun
