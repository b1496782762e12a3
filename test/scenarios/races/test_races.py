"""mpiexec --check finds the accesses to a window that nothing orders. script.c has the steps."""

from pathlib import Path

from ..debugging.support import Debugging, place

HERE = Path(__file__).parent
SCRIPT = HERE / "script.c"


def passive(steps):
    return f"lock_all {steps} unlock_all"


def put_then_get(link):
    return passive(f"1:put 1:flush {link} 2:get")


ORDERED = [
    *map(put_then_get, [
        "1>2", "1>0 0>2", "barrier", "ibarrier wait", "broadcast_1", "reduce_2",
        "2:irecv 1:send 2:wait", "1:receive_back 2:ssend_back", "1:count 1:flush 1~2 2:count"]),
    put_then_get("1:send 2:probe") + " 2:irecv 2:wait",
    "2:receive_init 2:begin 1:send 2:wait " + put_then_get("2:begin 1:send 2:wait") + " 2:free",
    "barrier_init begin wait " + put_then_get("begin wait") + " free",
    "1:send_parts 2:receive_parts 1:begin 2:begin "
    + put_then_get("1:ready 2:wait") + " 1:wait 1:free 2:free",
    "1:lock 1:put 1:unlock 1~2 2:share 2:get 2:unlock",
    "1:share 1:put 1:unlock 1~2 2:lock 2:get 2:unlock",
    "1:lock_all 1:put 1:unlock_all 1~2 2:lock 2:get 2:unlock",
    "1:lock 1:put 1:unlock 1~2 2:lock_all 2:get 2:unlock_all",
    "fence 1:put fence 2:get fence",
    "0:post 1:start 2:start 1:put 1:complete 2:complete 0:end_post "
    "0:post 1:start 2:start 2:get 1:complete 2:complete 0:end_post",
    *map(passive, [
        "1:get 2:get", "1:sum 2:sum 0:peek", "1:sum 1:max", "1:put_even 2:put_odd", "1:put_same",
        "1:get 1:flush_local 1:put", "1:rget 1:wait 1>2 2:put",
        "1:put 1:flush 1:put_flag 1:flush 0:poll 0:sync 0:get",
        "0:sync 0~1 1:put 1:flush 1:put_flag 1:flush 1~0 0:poll 0:get",
        "1:put_flag 1:flush 0:poll 0:sync 0>2 2:put_flag",
        "1:put 1:flush 1>2 2:send_to_0 0:receive_into_window",
        # The last to count resets the counter.
        "0:count 0:flush 0~1 1:count 1:flush 1~2 2:count 2:flush 2:put_flag"]),
]

# Each has two steps that the report names, and some of its words.
RACES = {
    **{put_then_get(link): ("put", "get", "Nothing orders them") for link in [
        "1~2", "2>1 1~2", "broadcast_2", "reduce_1", "1:receive_back 2:send_back"]},
    passive("2:irecv 1:put 1:flush 1:send 2>1 2:get 2:wait"): ("put", "get", "Nothing orders"),
    "barrier_init begin " + put_then_get("wait 1~2"): ("put", "get", "Nothing orders them"),
    passive("2:get 2:flush 2~1 1:put"): ("put", "get", "bytes 0 to 3 of the window of rank 0"),
    passive("1>2 1:put 1:flush 1~2 2:get"): ("put", "get", "rank 1 writes them"),
    passive("1:put barrier 2:get barrier"): ("put", "get", "That call is not complete"),
    passive("1:put 1:flush_local 1:get"): ("put", "get", "does not complete the write"),
    passive("1:rput 1:wait 1>2 2:get barrier"): ("rput", "get", "That call is not complete"),
    passive("1:rget 1:put"): ("rget", "put", "Complete the first with its request"),
    passive("1:put_changed"): ("twice", "twice", "conflict within an epoch"),
    passive("1:sum 1:flush 1~2 2:max"): ("sum", "max", "MPI_MAX and the other MPI_SUM"),
    passive("1:sum 2:sum_float"): ("sum", "sum_float", "basic datatype is the same"),
    passive("1:peek 2:put"): ("peek", "put", "RMA calls conflict"),
    "1:share 1:put 1:unlock 1~2 2:share 2:get 2:unlock": ("put", "get", "lock exclusively"),
    "fence 1:get_twice fence": ("first_get", "second_get", "buffers overlap"),
    "fence 1:put 2:get fence": ("put", "get", "Call MPI_Win_fence"),
    "0:post 1:start 2:start 1:put 1:complete 1>2 2:get 2:complete 0:end_post":
        ("put", "get", "after its MPI_Win_wait"),
    "fence 1:put 0:get_into_window fence": ("put", "get_into_window", "a buffer in a window"),
    passive("1:get 2:send_to_0 0:receive_into_window"):
        ("get", "receive_into_window", "a buffer in a window"),
    passive("1:put 1:flush broadcast_window"): ("put", "broadcast_window", "a buffer in a window"),
}

WARNINGS = {
    passive("1:put 1:flush 1:put_flag 1:flush 0:poll 0:get"): ("put", "get", "by polling"),
    passive("1:put_flag 1:flush 0:poll 0:iprobe 0>2 2:put_flag"):
        ("put_flag", "put_flag", "by polling"),
    passive("1:sum 1:flush 1~2 2:swap"): ("sum", "swap", "mix their operations"),
}

ORDERED_TOUCHES = [
    "fence 1:put fence 0:load 0:store fence 1:get fence",
    "fence 1:get 0:load fence",
    "fence 1:put 0:store_next fence",
    "fence 1:put_even 0:store_odd fence",
    "1:lock 1:put 1:unlock 1~0 0:lock 0:store 0:unlock",
    passive("1:put 1:flush 1>0 0:load 0:clear 0>2 2:put"),
]

RACING_TOUCHES = {
    "fence 1:put 1~0 0:load fence": ("put", "load", "This load reads bytes 0 to 3"),
    "fence 0:store 0:sync 0~1 1:get fence": ("store", "get", "rank 0 writes them in a store"),
    "fence 1:put_flag 0:store_odd fence": ("put_flag", "store_odd", "bytes 124 to 127"),
    "fence 1:put_odd 0:store_odd fence": ("put_every_other", "store_odd", "bytes 4 to 7"),
    "fence 1:sum 0:clear fence": ("sum", "clear", "Call MPI_Win_fence"),
    "1:lock 1:put 1:unlock 1~0 0:load": ("put", "load", "declare the flag volatile"),
    "shared fence 2:get 1:store_next_door fence": ("get", "store_next_door", "window of rank 0"),
    passive("0:put 0:store"): ("put", "store", "a load or store races"),
}

POLLS = {
    passive(f"{steps} 0:poll 0:load 0:get 0:flush 0:clear"): ("put_flag", "poll", "a rank polls")
    for steps in ["1:put 1:flush 1:put_flag 1:flush", "1:put 1:flush 1:put_flag 1:flush 1~0"]
}


class Scripts(Debugging):
    flags = ()

    def run_script(self, steps):
        program = self.compile_once(SCRIPT, *self.flags)
        return self.mpiexec("--check", "-n", 3, program, *steps.split())

    def assert_reports(self, scripts, status):
        for steps, (first, second, words) in scripts.items():
            with self.subTest(steps):
                lines = [place(SCRIPT, f"/* {name} */") for name in (first, second)]
                self.assert_says(self.run_script(f"allocate {steps}"), status, words, *lines)

    def assert_quiet(self, scripts):
        for flavor in ("allocate", "create", "shared"):
            result = self.run_script(" ".join(f"{flavor} {steps}" for steps in scripts))
            self.assertEqual((result.returncode, result.stderr), (0, ""))


class Calls(Scripts):
    def test_ordered_accesses_get_no_report(self):
        self.assert_quiet(ORDERED)

    def test_races_are_errors(self):
        self.assert_reports(RACES, 1)

    def test_what_programs_do_on_purpose_is_a_warning(self):
        self.assert_reports(WARNINGS, 0)


class LoadsAndStores(Scripts):
    flags = ("--check",)

    def test_ordered_accesses_get_no_report(self):
        self.assert_quiet(ORDERED_TOUCHES)

    def test_races_are_errors(self):
        self.assert_reports(RACING_TOUCHES, 1)

    def test_polling_is_a_warning_and_orders_the_rest(self):
        self.assert_reports(POLLS, 0)


class RandomPrograms(Debugging):
    def run_random(self, *words):
        return self.mpiexec("--check", "-n", 4, self.compile_once(HERE / "random.c"), *words)

    def test_ordered_programs_get_no_report(self):
        for seed in range(3):
            result = self.run_random(seed, 2000)
            self.assertEqual((seed, result.returncode, result.stderr), (seed, 0, ""))

    def test_one_race_is_found(self):
        for seed in range(10):
            self.assertIn("RMA calls", self.run_random(seed, 200, "race").stderr, seed)
