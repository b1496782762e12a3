#include "lib/inspect/sites.h"

#include "lib/inspect/python.h"
#include "lib/object/observer.h"
#include "shm/base/map.h"
#include "shm/os/self.h"

/* Recursion can reach a call in endless ways. Past the limit, new stacks have one frame. */
enum { BUCKETS = 1024, MAX_PATHS = 8192 };

/* One way in which the program has come to a procedure. */
struct path {
    struct path *next;
    const struct procedure *procedure;
    const char *script;
    const struct call *depth; /* where the call's record lay when the stack was last walked */
    uint64_t modules_version; /* in which the addresses were last seen to mean `site` */
    struct site *site;
    struct frames frames;
};

static struct path *buckets[BUCKETS];
static int path_count;

/* Equal texts have one address. NULL if the thread runs no script. */
static THREAD_LOCAL const char *noted_script;

bool sites_note_script(void)
{
    static struct map scripts;
    char script[STACK_BYTES];
    noted_script = NULL;
    if (!python_interpreter())
        return false;
    int holds = lock_suspend();
    python_write_stack(script);
    lock_resume(holds);
    struct map_node *known = map_find(&scripts, text_key(script));
    if (!known && map_size(&scripts) < MAX_PATHS) {
        known = allocate(sizeof *known);
        map_insert(&scripts, known, text_key(copy_string(script)));
    }
    noted_script = known ? known->key.text : NULL;
    return true;
}

static void note_script_of_call(struct call *call, int *outcome)
{
    (void)call;
    (void)outcome;
    sites_note_script();
}

void sites_follow_scripts(void)
{
    if (!IS_OBSERVED(call_starting))
        OBSERVE(call_starting, note_script_of_call);
}

static bool leads_to(const struct path *path, const struct call *call)
{
    return path->procedure == call->procedure && path->script == noted_script &&
           path->frames.returns[0] == (uintptr_t)call->caller;
}

static struct path *find_path(struct path *path, const struct call *call,
                              const struct frames *frames)
{
    size_t bytes = (size_t)frames->count * sizeof *frames->returns;
    while (path && (!leads_to(path, call) || path->frames.count != frames->count ||
                    memcmp(path->frames.returns, frames->returns, bytes) != 0))
        path = path->next;
    return path;
}

static struct path *path_of(const struct call *call)
{
    struct path **bucket =
        &buckets[mix64((uintptr_t)call->caller + (uintptr_t)noted_script) % BUCKETS];
    /* A wrapper has many callers, and a loop comes back to a few, so those move to the front. */
    for (struct path **link = bucket, *path; (path = *link); link = &path->next) {
        if (path->depth != call || !leads_to(path, call) || !stack_is_unchanged(&path->frames))
            continue;
        *link = path->next;
        path->next = *bucket;
        return *bucket = path;
    }

    struct frames frames;
    stack_walk(&frames, call->caller);
    struct path *path = find_path(*bucket, call, &frames);
    if (!path && path_count >= MAX_PATHS) {
        frames.count = 1;
        path = find_path(*bucket, call, &frames);
    }
    if (!path) {
        path = allocate(sizeof *path);
        *path =
            (struct path){.next = *bucket, .procedure = call->procedure, .script = noted_script};
        *bucket = path;
        path_count++;
    }
    path->depth = call;
    path->frames = frames;
    return path;
}

const struct frames *frames_of(const struct call *call)
{
    return &path_of(call)->frames;
}

void site_fill(struct site *site, const struct call *call)
{
    struct frames frames;
    stack_walk(&frames, call->caller);
    sites_note_script();
    stack_write(site->stack, &frames, noted_script);
    snprintf(site->call, sizeof site->call, "%s", call->procedure->name);
}

/* Another library may have come to lie where a caller's was. */
static void renew_site(struct path *path)
{
    struct site site = {.next = own_diagnosis()->sites};
    stack_write(site.stack, &path->frames, path->script);
    if (path->site && strcmp(path->site->stack, site.stack) == 0)
        return;
    snprintf(site.call, sizeof site.call, "%s", path->procedure->name);
    site.self = heap_allocate(&runtime.segment, site_bytes(&site));
    path->site = memcpy(segment_at(&runtime.segment, site.self), &site, site_bytes(&site));
    own_diagnosis()->sites = site.self;
}

struct site *site_of(const struct call *call)
{
    struct path *path = path_of(call);
    uint64_t version = modules_version();
    if (path->modules_version != version)
        renew_site(path);
    path->modules_version = version;
    return path->site;
}

shm_offset share_name(const char *name)
{
    static struct map names;
    struct shared_name {
        struct map_node node;
        shm_offset offset;
    } *shared = MAP_ITEM(map_find(&names, number_key((uintptr_t)name)), struct shared_name, node);
    if (!shared) {
        shared = allocate(sizeof *shared);
        shared->offset = heap_allocate(&runtime.segment, strlen(name) + 1);
        strcpy(segment_at(&runtime.segment, shared->offset), name);
        map_insert(&names, &shared->node, number_key((uintptr_t)name));
    }
    return shared->offset;
}
