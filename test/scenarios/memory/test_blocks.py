"""The memory behind MPI_Alloc_mem follows what is live, and a shortage is an MPI error."""

import resource

from test.scenarios.support import ROOT

from .support import KIB, MIB, MemoryScenario


class Heap(MemoryScenario):
    def test_freed_memory_returns(self):
        self.assertLessEqual(int(self.output_of(self.build("blocks.c"), "changing_sizes", MIB)), 9)

    def test_a_buffer_grows_in_a_gigabyte_of_address_space(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

        output = self.job_output("-n", 2, self.build("blocks.c"), "growing_buffer", 256 * MIB,
                                 preexec_fn=limit)
        self.assertEqual(max(map(int, output.split())), 256)


class Shortages(MemoryScenario):
    """Each runs in a mount namespace, where its script has made up a machine."""

    def setUp(self):
        super().setUp()
        if self.command(*self.after("mount -t tmpfs none /dev/shm", "true")).returncode != 0:
            self.skipTest("this user cannot make a mount namespace")
        self.program = self.build("blocks.c")

    @staticmethod
    def after(script, *words):
        return ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh",
                *words]

    def granted(self, script, *arguments, **options):
        words = self.after(script, self.program, "until_refused", *arguments)
        return int(self.output_of(*words, **options))

    def test_a_dev_shm_that_could_fill_is_not_used(self):
        self.assertEqual(self.granted("mount -t tmpfs -o size=99% none /dev/shm", KIB,
                                      "mount -o remount,size=1m /dev/shm"), 64)

    def test_a_small_dev_shm_with_no_other_choice(self):
        env = {"LD_PRELOAD": str(self.build("no_memfd.c", "-shared", "-fPIC"))}
        for size in KIB, 100 * KIB, 2 * MIB:
            self.assertIn(self.granted("mount -t tmpfs -o size=8m none /dev/shm", size, env=env),
                          (6, 7))

    def control_group(self, membership, folder, files):
        (self.folder / "membership").write_text(membership)
        (self.folder / "groups" / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (self.folder / "groups" / folder / name).write_text(f"{text}\n")
        return "mount --bind groups /sys/fs/cgroup; mount --bind membership /proc/$$/cgroup"

    def version_1(self, used, cache):
        return self.control_group("5:cpu,cpuacct:/\n4:blkio,memory:/ci/job\n0::/\n", "memory/ci", {
            "memory.limit_in_bytes": 100 * MIB, "memory.usage_in_bytes": used,
            "memory.stat": f"inactive_file 0\ntotal_inactive_file {cache}"})

    def version_2(self, used, cache):
        return self.control_group("0::/ci/job\n", "ci", {
            "memory.max": 100 * MIB, "memory.current": used,
            "memory.stat": f"inactive_file {cache}"})

    def test_the_memory_limit_of_a_control_group(self):
        for version in self.version_1, self.version_2:
            with self.subTest(version=version.__name__):
                self.assertEqual(self.granted(version(90 * MIB, 0), 32 * MIB), 0)
                self.assertEqual(self.granted(version(90 * MIB, 50 * MIB), 32 * MIB), 64)
                self.assertLessEqual(self.granted(version(99 * MIB, 0), KIB), 1)

    def test_the_cpu_quota_of_version_1(self):
        script = self.control_group("5:cpu,cpuacct:/job\n", "cpu/job",
                                    {"cpu.cfs_quota_us": 50000, "cpu.cfs_period_us": 100000})
        program = self.build("cpus.c", "-D_GNU_SOURCE", ROOT / "shm/os/cgroup.c",
                             ROOT / "shm/os/kernel_file.c", ROOT / "shm/base/base.c")
        self.assertEqual(int(self.output_of(*self.after(script, program))), 1)
