/* The rest of Open MPI's and MPICH's flags: other spellings of ours, those that have nothing to do
 * on one machine, and those that ask for what RingMPI does not do. */
#include "tools/mpiexec/flags/flags.h"

#include "tools/mpiexec/reading/refusal.h"

#include <stdlib.h>
#include <string.h>

/* The help is the flag that it stands for, in which the user's value takes the place of its word.
 */
static bool stand_for(const struct use *use)
{
    const char *meaning = use->flag->help;
    const char *gap = *use->flag->values ? strstr(meaning, use->flag->values) : NULL;
    char *words = gap ? format_string("%.*s%s%s", (int)(gap - meaning), meaning, use->value,
                                      gap + strlen(use->flag->values))
                      : copy_string(meaning);
    char *value = words;
    const char *name = strsep(&value, " ");
    bool accepted = flag_delegate(use, name, value);
    if (!accepted && strncmp(refusal_text(), name, strlen(name)) == 0)
        refusal_set(EXIT_USAGE, "%s stands for %s", use->name, refusal_text());
    free(words);
    return accepted;
}

static bool refuse_fault_tolerance(const struct use *use)
{
    return strcmp(use->value, "no") == 0 || strcmp(use->value, "false") == 0 ||
           refuse("%s %s is not supported: RingMPI has no fault-tolerance extensions.", use->name,
                  use->value);
}

const struct flag synonym_flags[] = {
    {"--bind-to-core", "", stand_for, "--bind-to core"},
    {"--bind-to-socket", "", stand_for, "--bind-to socket"},
    {"--bind-to-none", "", stand_for, "--bind-to none"},
    {"-binding", "PART", stand_for, "--bind-to PART"},
    {"--bycore", "", stand_for, "--map-by core"},
    {"--bysocket", "", stand_for, "--map-by socket"},
    {"--bynode", "", stand_for, "--map-by node"},
    {"--byslot", "", stand_for, "--map-by slot"},
    {"--cpus-per-proc --cpus-per-rank", "CORES", stand_for, "--map-by :PE=CORES"},
    {"--npersocket", "RANKS", stand_for, "--map-by ppr:RANKS:socket"},
    {"--ppr", "N:PART", stand_for, "--map-by ppr:N:PART"},
    {"--oversubscribe", "", stand_for, "--map-by :oversubscribe"},
    {"--nooversubscribe", "", stand_for, "--map-by :nooversubscribe"},
    {"--use-hwthread-cpus", "", stand_for, "--map-by :hwtcpus"},
    {"--display-map --display-devel-map --display-diffable-map", "", stand_for, "--display map"},
    {"--display-allocation --display-devel-allocation", "", stand_for, "--display allocation"},
    {"--display-topo", "", stand_for, "--display topo"},
    {"--display-comm --display-comm-finalize", "", stand_for, "--display comm"},
    {"--donotlaunch", "", stand_for, "--do-not-launch"},
    {"--pernode", "", stand_for, "-ppn 1"},
    {"--add-host", "HOSTS", stand_for, "--host HOSTS"},
    {"--add-hostfile --default-hostfile", "FILE", stand_for, "--hostfile FILE"},
    {"-mpi-initial-errhandler", "NAME", stand_for, "-initial-errhandler NAME"},
    {"--enable-recovery --recoverable", "", stand_for, "-disable-auto-cleanup"},
    {0},
};

const struct flag idle_flags[] = {
    /* What they ask for is always so. */
    {"--allow-run-as-root --fwd-environment --disable-recovery -enable-auto-cleanup", "", NULL, ""},
    {"--get-stack-traces --report-state-on-timeout --aggregate-help-messages", "", NULL, ""},
    /* They concern daemons and other machines. */
    {"-q --quiet -v --verbose -d --debug-devel --debug-daemons --debug-daemons-file", "", NULL, ""},
    {"--leave-session-attached --show-progress --no-ready-msg -profile --novm --set-sid", "", NULL,
     ""},
    {"--noprefix --no-app-prefix --preload-binary --do-not-resolve --hetero-nodes", "", NULL, ""},
    {"--use-regexp --fwd-mpirun-port --enable-instant-on-support --default-exec-agent", "", NULL,
     ""},
    {"-enable-x -disable-x -pmi-port -hybrid-hosts --notifyerrors", "", NULL, ""},
    {"-enable-hostname-propagation -disable-hostname-propagation", "", NULL, ""},
    {"-launcher -launcher-exec -bootstrap -bootstrap-exec -rmk -demux -topolib", "VALUE", NULL, ""},
    {"-localhost -iface -nameserver -order-nodes -rankmap -arch --ompi-server", "VALUE", NULL, ""},
    {"--prefix --pmix-prefix --app-pmix-prefix --launch-agent --preload-files", "VALUE", NULL, ""},
    {"--max-vm-size --tmpdir --spawn-timeout --personality -am -cf --cartofile", "VALUE", NULL, ""},
    {"--forward-signals --gpu-support -memory-alloc-kinds -mpi-memory-alloc-kinds", "VALUE", NULL,
     ""},
    {"--prtemca --pmixmca --gpmixmca", "KEY VALUE", NULL, ""},
    {"--with-ft", "no", refuse_fault_tolerance, ""},
    {0},
};

/* The help is the reason. */
const struct flag refused_flags[] = {
    {.names = "--nolocal -skip-launch-node", .help = "every rank runs on this machine."},
    {.names = "--dvm --hnp --terminate --system-server --singleton --keepalive",
     .help = "there is no daemon to start or join. Each mpiexec runs its own job."},
    {.names = "--report-uri --report-events",
     .help = "there is no server to reach. Jobs of one user find each other's ports and names "
             "without one."},
    {.names = "--continuous --max-restarts --autorestart",
     .help = "a rank that fails is not restarted. -disable-auto-cleanup lets the others go on."},
    {.names = "--debug --debugger -tv --stop-on-exec --stop-in-init --stop-in-app",
     .help = "there is no interface for parallel debuggers. Use --gdb RANK."},
    {.names = "--output-proctable", .help = "`mpips JOB` lists the processes of a running job."},
    {.names = "--xterm",
     .help = "mpiexec opens no windows. Run `mpiexec -n 2 xterm -e ./program`."},
    {.names = "--xml --xml-file",
     .help = "output is passed on as it is. --tag-output marks each line with its rank."},
    {.names = "--exec-agent", .help = "put the agent and its arguments before the program."},
    {.names = "--index-argv-by-rank",
     .help = "a program keeps its own name. RINGMPI_RANK tells the ranks apart."},
    {.names = "--set-cwd-to-session-dir", .help = "a job has no folder of its own. Use -wdir."},
    {.names = "--report-child-jobs-separately",
     .help = "the exit status covers spawned processes too."},
    {.names = "--pset",
     .help = "the process sets are mpi://WORLD and mpi://SELF. MPI_APPNUM "
             "tells the programs apart."},
    {.names = "-gpus-per-proc",
     .help = "mpiexec does not deal out GPUs. Choose them from RINGMPI_RANK in a script."},
    {.names = "-soft", .help = "all ranks that -n asks for are always started."},
    {.names = "-file", .help = "use -configfile for programs, or --hostfile for hosts."},
    {0},
};
