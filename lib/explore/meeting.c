#include "lib/explore/meeting.h"

#include "lib/comm/comm.h"
#include "lib/explore/log.h"
#include "lib/inspect/sides.h"
#include "lib/process/peer.h"
#include "shm/base/map.h"

/* In the segment, under `meetings_lock`. */
struct meeting {
    shm_offset next;
    uint64_t key;
    _Atomic int32_t absent_count;
    int32_t unfinished_count;
    cause_count causes[]; /* those of all who came, and then those of the root */
};

static size_t meeting_bytes(void)
{
    return sizeof(struct meeting) + 2 * causes_bytes();
}

static struct meeting *meeting_at(shm_offset offset)
{
    return segment_at(&runtime.segment, offset);
}

bool meeting_is_needed(const struct call *call)
{
    const struct collective_form *form = collective_form_of(call);
    const struct comm *comm = form && !call_is(call, "Finalize") ? call_comm(call) : NULL;
    if (!comm || comm_spans_jobs(comm) || exploration->keeps_habits)
        return false;
    int64_t root = call_number(call, "root");
    return comm_is_inter(comm) ||
           (root >= 0 && root < comm->size &&
            (form->flow == FLOW_UNCHECKED || sides_read(&(struct sides){0}, call, form)));
}

static bool receives_from_each(const struct side *side)
{
    for (int i = 0; i < side->block_count; i++)
        if (buffer_bytes(side_block(side, i, 0)) == 0)
            return false;
    return side->block_count > 0;
}

enum dependence meeting_dependence(const struct call *call)
{
    if (comm_is_inter(call_comm(call)) || call_is(call, "Scan Iscan Exscan Iexscan"))
        return DEPENDS_ON_NONE;
    if (call_is(call, "Barrier Ibarrier Comm_split* Win_create* Win_allocate* Win_fence Win_free "
                      "File_open"))
        return DEPENDS_ON_ALL;
    const struct collective_form *form = collective_form_of(call);
    struct sides sides;
    if (!sides_read(&sides, call, form) || !receives_from_each(&sides.receive))
        return DEPENDS_ON_NONE;
    return form->flow == FLOW_FROM_ROOT ? DEPENDS_ON_ROOT : DEPENDS_ON_ALL;
}

static uint64_t next_key(const struct comm *comm)
{
    static struct map counts;
    struct count {
        struct map_node node;
        uint64_t calls;
    } *count = MAP_ITEM(map_find(&counts, number_key(comm->context)), struct count, node);
    if (!count) {
        count = allocate_zeroed(1, sizeof *count);
        map_insert(&counts, &count->node, number_key(comm->context));
    }
    return mix64(mix64(comm->context) + ++count->calls);
}

/* Where the meeting is linked, or would be. */
static shm_offset *link_to(uint64_t key)
{
    shm_offset *link = &exploration->meetings[key % MEETING_BUCKETS];
    while (*link && meeting_at(*link)->key != key)
        link = &meeting_at(*link)->next;
    return link;
}

static void wake_members(const struct group *group)
{
    for (int rank = 0; group && rank < group->size; rank++)
        doorbell_wake(&group->members[rank]->process->bell);
}

struct attendance meeting_attend(const struct call *call)
{
    const struct comm *comm = call_comm(call);
    uint64_t key = next_key(comm);
    futex_lock(&exploration->meetings_lock);
    shm_offset *link = link_to(key);
    if (!*link) {
        *link = heap_allocate(&runtime.segment, meeting_bytes());
        int member_count = comm->size + (comm_is_inter(comm) ? comm->peer_count : 0);
        meeting_at(*link)->key = key;
        meeting_at(*link)->absent_count = meeting_at(*link)->unfinished_count = member_count;
    }
    struct attendance attendance = {*link, meeting_dependence(call), false};
    struct meeting *meeting = meeting_at(*link);
    causes_join(meeting->causes, own_causes);
    if (call_number(call, "root") == comm->rank)
        causes_join(meeting->causes + runtime.size, own_causes);
    bool is_last = --meeting->absent_count == 0;
    futex_unlock(&exploration->meetings_lock);
    if (is_last) {
        wake_members(comm->group);
        wake_members(comm->remote_group);
    }
    return attendance;
}

bool meeting_is_over(const struct attendance *attendance)
{
    return !attendance->meeting || attendance->is_released ||
           meeting_at(attendance->meeting)->absent_count == 0;
}

void meeting_leave(struct attendance *attendance, cause_count *causes)
{
    if (!attendance->meeting)
        return;
    struct meeting *meeting = meeting_at(attendance->meeting);
    futex_lock(&exploration->meetings_lock);
    if (attendance->dependence != DEPENDS_ON_NONE)
        causes_join(causes, meeting->causes +
                                (attendance->dependence == DEPENDS_ON_ROOT ? runtime.size : 0));
    if (--meeting->unfinished_count == 0) {
        *link_to(meeting->key) = meeting->next;
        heap_free(&runtime.segment, attendance->meeting, meeting_bytes());
    }
    futex_unlock(&exploration->meetings_lock);
    attendance->meeting = 0;
}
