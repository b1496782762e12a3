/* Shared memory in which stores are reordered.
 *
 * A store waits in its thread's buffer, where only that thread sees it, and lands at any later
 * time. It may overtake the thread's earlier stores to other words, unless it is a release.
 * Loads are not reordered. Define THREADS and WORDS first. */

#define DEPTH 4

typedef Buffer {
    byte length;
    byte address[DEPTH];
    byte value[DEPTH];
    bool is_release[DEPTH]
}

Buffer buffers[THREADS];
byte memory[WORDS];
hidden byte slot;

inline buffer_store(thread, where, what, ordered)
{
    d_step {
        buffers[thread].length < DEPTH;
        slot = buffers[thread].length;
        buffers[thread].address[slot] = where;
        buffers[thread].value[slot] = what;
        buffers[thread].is_release[slot] = ordered;
        buffers[thread].length++
    }
}

#define store(thread, where, what) buffer_store(thread, where, what, false)
#define store_release(thread, where, what) buffer_store(thread, where, what, true)

/* Waits until the thread's stores have landed. */
#define fence(thread) (buffers[thread].length == 0)

#define HOLDS(thread, i, where) (i < buffers[thread].length && buffers[thread].address[i] == where)
#define NEWEST(thread, i, where, older) (HOLDS(thread, i, where) -> buffers[thread].value[i] : older)
#define load(thread, where)                                                                        \
    NEWEST(thread, 3, where,                                                                       \
           NEWEST(thread, 2, where, NEWEST(thread, 1, where, NEWEST(thread, 0, where, memory[where]))))

#define FOLLOWS(i, earlier) (earlier < i && buffers[_pid].address[earlier] == buffers[_pid].address[i])
#define MAY_LAND(i)                                                                                \
    (i < buffers[_pid].length && (i == 0 || !buffers[_pid].is_release[i]) && !FOLLOWS(i, 0) &&     \
     !FOLLOWS(i, 1) && !FOLLOWS(i, 2))

inline land(i)
{
    d_step {
        MAY_LAND(i);
        memory[buffers[_pid].address[i]] = buffers[_pid].value[i];
        buffers[_pid].length--;
        for (slot : i .. buffers[_pid].length - 1) {
            buffers[_pid].address[slot] = buffers[_pid].address[slot + 1];
            buffers[_pid].value[slot] = buffers[_pid].value[slot + 1];
            buffers[_pid].is_release[slot] = buffers[_pid].is_release[slot + 1]
        }
        /* So that equal buffers are equal states. */
        buffers[_pid].address[slot] = 0;
        buffers[_pid].value[slot] = 0;
        buffers[_pid].is_release[slot] = false
    }
}

/* These come first, so each has its thread's number as its _pid. */
active [THREADS] proctype drain()
{
end:
    do
    :: land(0)
    :: land(1)
    :: land(2)
    :: land(3)
    od
}
