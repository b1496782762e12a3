"""What the standard allows a small program to do, found by trying every order of every event.

A program is a tuple of statements for each rank, as interpreter.c reads them.
"""

from collections import namedtuple
from itertools import combinations

ANY = -1
IDS_OF_A_RANK = 100
SENDS = ("send", "ssend", "isend")
COLLECTIVES = ("barrier", "bcast", "reduce")

Statement = namedtuple("Statement", "name peer tag")
# `got` pairs the position of each matched send or receive with its value. `active` holds those of
# the requests, and `has_begun` tells whether the current statement has posted its part.
Rank = namedtuple("Rank", "code position has_begun active got seen")
State = namedtuple("State", "ranks memory")


class TooLarge(Exception):
    pass


def begun(rank):
    return rank.code[:rank.position + rank.has_begun]


def unmatched(rank, names):
    matched = dict(rank.got)
    return [position for position, statement in enumerate(begun(rank))
            if statement.name in names and position not in matched]


def candidates(state, receiver, pattern, earlier_receives):
    """The sender and position of each message that neither order rule forbids."""
    def fits(receive, sender, send):
        return receive.peer in (ANY, sender) and receive.tag in (ANY, send.tag)

    for sender, rank in enumerate(state.ranks):
        sends = [position for position in unmatched(rank, SENDS)
                 if rank.code[position].peer == receiver
                 and fits(pattern, sender, rank.code[position])]
        if sends and not any(fits(other, sender, rank.code[sends[0]])
                             for other in earlier_receives):
            yield sender, sends[0]


def with_rank(state, number, **changes):
    ranks = list(state.ranks)
    ranks[number] = ranks[number]._replace(**changes)
    return state._replace(ranks=tuple(ranks))


def with_match(state, number, position, value):
    return with_rank(state, number, got=state.ranks[number].got | {(position, value)})


def matches(state, number):
    rank = state.ranks[number]
    posted = unmatched(rank, ("recv", "irecv"))
    for index, position in enumerate(posted):
        earlier = [rank.code[other] for other in posted[:index]]
        for sender, send in candidates(state, number, rank.code[position], earlier):
            value = sender * IDS_OF_A_RANK + send
            yield with_match(with_match(state, sender, send, value), number, position, value)


class Moves:
    """The ways past a rank's statement: pairs of a state, and whether it takes buffering."""

    def __init__(self, state, number):
        self.state, self.number = state, number
        self.rank = state.ranks[number]
        self.got = dict(self.rank.got)

    def done(self, *seen, needs_buffering=False, **changes):
        return with_rank(self.state, self.number, position=self.rank.position + 1, has_begun=False,
                         seen=self.rank.seen + seen, **changes), needs_buffering

    def value(self, position):
        return self.got.get(position, self.number * IDS_OF_A_RANK + position)

    def complete(self, positions, seen=None):
        pending = [position for position in positions if position not in self.got]
        if all(self.rank.code[position].name in ("send", "isend") for position in pending):
            yield self.done(*(map(self.value, positions) if seen is None else seen),
                            needs_buffering=bool(pending), active=self.rank.active - {*positions})

    def completions(self, name, index):
        active = sorted(self.rank.active)
        if name in ("wait", "spin", "test"):
            yield from self.complete([index]) if index in active else [self.done(self.value(index))]
            active = [index] if index in active else []
        elif name == "testall":
            yield from self.complete(active, [0])
        elif not active:
            yield self.done() if name == "waitsome" else self.done(-1)
        else:
            for count in range(1, 1 + (len(active) if name == "waitsome" else 1)):
                for some in combinations(active, count):
                    yield from self.complete(some)
        if active and name.startswith("test"):
            yield self.done(-1)

    def probes(self, statement):
        earlier = [self.rank.code[position] for position in unmatched(self.rank, ("irecv",))]
        for sender, _ in candidates(self.state, self.number, statement, earlier):
            yield self.done(sender * IDS_OF_A_RANK)
        if statement.name == "iprobe":
            yield self.done(-1)

    def collective(self, name, root):
        counts = [sum(statement.name in COLLECTIVES for statement in begun(rank))
                  for rank in self.state.ranks]
        has_come = [count >= counts[self.number] for count in counts]
        if all(has_come):
            yield self.done()
        elif name == "bcast" and has_come[root] or name == "reduce" and root != self.number:
            yield self.done(needs_buffering=True)

    def access(self, name, target):
        memory = list(self.state.memory)
        cell = 2 * target + (name == "fetch")
        state, _ = self.done(memory[cell])
        if name != "read":
            memory[cell] = self.value(self.rank.position)
        yield state._replace(memory=tuple(memory)), False

    def swap(self, peer):
        code, at = list(self.rank.code), self.rank.position + 1
        if self.rank.seen and self.rank.seen[-1] // IDS_OF_A_RANK == peer:
            code[at], code[at + 1] = code[at + 1], code[at]
        yield self.done(code=tuple(code))

    def finish(self):
        receives = [position for position, statement in enumerate(self.rank.code)
                    if statement.name == "irecv"]
        return self.complete(sorted(self.rank.active), map(self.value, receives))

    def all(self):
        position = self.rank.position
        if position >= len(self.rank.code):
            return self.finish() if position == len(self.rank.code) else []
        name, peer, _ = statement = self.rank.code[position]
        if name in ("isend", "irecv"):
            return [self.done(active=self.rank.active | {position})]
        if name in ("send", "ssend", "recv") + COLLECTIVES and not self.rank.has_begun:
            return [(with_rank(self.state, self.number, has_begun=True), False)]
        if name in ("send", "ssend", "recv"):
            return self.complete([position], None if name == "recv" else [])
        if name in COLLECTIVES:
            return self.collective(name, peer)
        if name in ("probe", "iprobe"):
            return self.probes(statement)
        if name in ("read", "write", "fetch"):
            return self.access(name, peer)
        return self.swap(peer) if name == "swap" else self.completions(name, peer)


def has_finished(rank):
    return rank.position > len(rank.code)


def brute_force(program, most_states):
    """The outcomes as interpreter.c writes them, and whether the program can deadlock."""
    first = State(tuple(Rank(code, 0, False, frozenset(), frozenset(), ()) for code in program),
                  (-1,) * 2 * len(program))
    outcomes, can_deadlock = set(), False
    known, stack = {first}, [first]
    while stack:
        state = stack.pop()
        numbers = range(len(program))
        moves = [move for number in numbers for move in Moves(state, number).all()]
        moves += [(after, False) for number in numbers for after in matches(state, number)]
        if all(map(has_finished, state.ranks)):
            outcomes.add("/".join("".join(f" {value}" for value in rank.seen)
                                  for rank in state.ranks))
        elif all(needs_buffering for _, needs_buffering in moves):
            can_deadlock = True
        fresh = {after for after, _ in moves} - known
        known |= fresh
        stack += fresh
        if len(known) > most_states:
            raise TooLarge
    return outcomes, can_deadlock


def without_certain_tests(codes):
    """The model lacks the rule that a test succeeds once a synchronous send is known to match."""
    testers = [rank for rank, code in enumerate(codes)
               if any(statement.name.startswith("test") for statement in code)]
    return tuple(tuple(statement._replace(name="send")
                       if statement.name == "ssend" and statement.peer in testers else statement
                       for statement in code) for code in codes)


def random_program(random):
    """One that can end: each message and collective is added to all its ranks at once."""
    size = random.choice((2, 3, 3, 3, 4))
    codes = [[] for _ in range(size)]

    def add(rank, name, peer=0, tag=0):
        # A poll that is repeated at once counts as a loop.
        if not name.startswith(("test", "iprobe")) or all(name != old.name for old in codes[rank]):
            codes[rank].append(Statement(name, peer, tag))

    def add_message():
        receiver = random.choice((0, random.randrange(size)))
        sender = random.choice([rank for rank in range(size) if rank != receiver])
        tag = random.choice((0, 0, 1))
        pattern = random.choice((ANY, ANY, sender)), random.choice((tag, tag, ANY))
        add(sender, random.choice(("send", "send", "isend", "isend", "ssend")), receiver, tag)
        if random.random() < 0.15:
            add(receiver, random.choice(("probe", "iprobe")), *pattern)
        add(receiver, random.choice(("recv", "irecv")), *pattern)

    def add_completion(rank):
        started = [position for position, statement in enumerate(codes[rank])
                   if statement.name in ("isend", "irecv")]
        if started:
            add(rank, random.choice(("wait", "spin", "test", "testall", "testany", "waitany",
                                     "waitany", "waitsome")), random.choice(started))

    def add_branch(rank):
        names = [statement.name for statement in codes[rank][-3:]]
        if len(names) == 3 and "swap" not in names and {*names[1:]} <= {"send", "ssend", "recv"}:
            codes[rank].insert(-2, Statement("swap", random.randrange(size), 0))

    uses_window = random.random() < 0.25
    for _ in range(random.randint(3, 7)):
        kind = random.random()
        if kind < 0.12:
            name, root = random.choice(COLLECTIVES), random.randrange(size)
            for rank in range(size):
                add(rank, name, root)
        elif uses_window and kind < 0.7:
            add(random.randrange(size), random.choice(("read", "write", "write", "fetch")),
                random.choice((0, 0, 0, 1)))
        else:
            add_message()
        for extra in add_completion, add_branch:
            if random.random() < 0.5:
                extra(random.randrange(size))
    return without_certain_tests(codes)


def words_of(program):
    return [" ".join(f"{name} {peer} {tag}" for name, peer, tag in code) for code in program]


def program_of(*texts):
    rows = [text.split() for text in texts]
    return tuple(tuple(Statement(name, int(peer), int(tag))
                       for name, peer, tag in zip(row[::3], row[1::3], row[2::3])) for row in rows)
