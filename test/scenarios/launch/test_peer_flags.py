"""Every flag in the manuals of Open MPI 4.1 and 5.0 and of MPICH 4 and 5 has an answer here."""

from .support import Launch
from ..support import ROOT

# Each entry is a flag with values that it takes. FILE has a host, and RANKS is a rank file.
ACCEPTED = """
-add-host localhost; -add-hostfile FILE; -allow-run-as-root; -am FILE; -app-pmix-prefix /usr;
-append-env A[:] b; -arch x86_64; -bind-to none; -bind-to-core; -bind-to-socket; -bycore; -bynode;
-byslot; -c 1; -cartofile FILE; -cf FILE; -cpu-list 0; -cpu-set 0; -cpus-per-proc 1;
-cpus-per-rank 1; -d; -debug-daemons; -debug-daemons-file; -debug-devel; -default-hostfile FILE;
-demux poll; -disable-auto-cleanup; -disable-hostname-propagation; -disable-recovery; -disable-x;
-display map; -display-allocation; -display-comm; -display-comm-finalize; -display-devel-allocation;
-display-devel-map; -display-diffable-map; -display-map; -display-topo; -do-not-resolve;
-enable-instant-on-support; -enable-recovery; -enable-x; -env A b; -envall; -envlist A; -envnone;
-errfile-pattern errors; -f FILE; -forward-signals SIGUSR1; -fwd-mpirun-port; -genv A b; -genvall;
-genvlist A; -genvnone; -get-stack-traces; -gmca a b; -gpmixmca a b; -gpu-support false;
-H localhost; -hetero-nodes; -host localhost; -hostfile FILE; -hosts localhost; -hybrid-hosts;
-iface lo; -initial-errhandler mpi_errors_return; -launch-agent orted; -launcher fork;
-launcher-exec ssh; -leave-session-attached; -localhost localhost; -machinefile FILE; -map-by slot;
-max-vm-size 1; -mca a b; -membind firsttouch; -memory-alloc-kinds mpi; -merge-stderr-to-stdout;
-N 1; -n 1; -nameserver localhost; -no-app-prefix; -no-ready-msg; -nooversubscribe; -noprefix;
-novm; -np 1; -npernode 1; -npersocket 1; -ompi-server file:FILE; -order-nodes ascending;
-outfile-pattern out; -output tag; -output-directory logs; -output-filename logs; -oversubscribe;
-path /bin; -pernode; -personality ompi; -pmi-port; -pmix-prefix /usr; -pmixmca a b; -ppn 1;
-ppr 1:node; -prefix /usr; -preload-binary; -preload-files FILE; -prepend-env A[:] b;
-prepend-pattern %r; -prepend-rank; -print-all-exitcodes; -profile; -prtemca a b; -q; -quiet;
-rank-by slot; -rankfile RANKS; -rankmap 0; -report-bindings; -report-pid +;
-report-state-on-timeout; -rf RANKS; -rmk user; -runtime-options show-progress; -set-env A=b;
-set-sid; -show-progress; -spawn-timeout 9; -stdin none; -tag-output; -timeout 100;
-timestamp-output; -tmpdir /tmp; -topolib hwloc; -tune FILE; -unset-env A; -use-hwthread-cpus;
-use-regexp; -usize SYSTEM; -v; -verbose; -wd .; -wdir .; -with-ft no; -x A
"""
REFUSED = """
-continuous -debug -debugger -dvm -file -gpus-per-proc -hnp -index-argv-by-rank -keepalive
-max-restarts -nolocal -output-proctable -pset -report-child-jobs-separately -report-events
-report-uri -set-cwd-to-session-dir -singleton -skip-launch-node -soft -stop-in-app -stop-in-init
-stop-on-exec -system-server -terminate -tv -xml -xml-file -xterm
"""


class PeerFlags(Launch):
    def test_accepted(self):
        self.write("FILE", "localhost\n")
        self.write("RANKS", "rank 0=localhost slot=0\n")
        ran = self.folder / "ran"
        for entry in ACCEPTED.split(";"):
            self.job_output(*entry.split(), "-n", 1, "touch", ran)
            self.assertTrue(ran.exists(), entry)
            ran.unlink()

    def test_refused_with_the_reason(self):
        page = (ROOT / "docs/man/mpiexec.1").read_text().replace("\\-", "-").replace("--", "-")
        for flag in REFUSED.split():
            self.assert_one_line(self.mpiexec(flag, "true"), 2, f"{flag} is not supported: ")
            self.assertIn(flag, page.split())
