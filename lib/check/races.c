#include "lib/check/races.h"

#include "lib/inspect/finding.h"

enum { REMEMBERED_MATCHES = 16 };

struct wild_match {
    const struct site *site; /* NULL in an unused entry */
    struct envelope pattern;
    int source, sender;
    uint64_t order;
    int64_t time;
};

static struct wild_match matches[REMEMBERED_MATCHES];
static uint64_t match_count;
static int64_t horizon;

int64_t races_horizon(void)
{
    return horizon;
}

void races_learn(int64_t time)
{
    horizon = max64(horizon, time);
}

void races_received(const struct proxy *receive, const struct site *sender_site)
{
    const struct transfer *transfer = &receive->transfer;
    for (struct wild_match *match = matches; match < matches + REMEMBERED_MATCHES; match++) {
        if (!match->site || match->order > receive->order || match->time <= receive->note.horizon ||
            match->source == transfer->matched.source ||
            !pattern_matches(match->pattern, transfer->matched))
            continue;
        finding_report("wildcard-race", match->site,
                       "a wildcard receive could have matched another sender\n"
                       "  It matched rank %d, and rank %d's %s fits too.\n"
                       "  If the order matters, name the source or use distinct tags; --explore "
                       "tries others.",
                       match->sender, transfer->peer->rank, site_words(sender_site).text);
        match->site = NULL;
    }
    races_learn(receive->note.horizon);
    if (transfer->node.key.source != MPI_ANY_SOURCE)
        return;
    races_learn(clock_nanoseconds());
    matches[match_count++ % REMEMBERED_MATCHES] = (struct wild_match){
        receive->site,        transfer->node.key, transfer->matched.source,
        transfer->peer->rank, receive->order,     horizon,
    };
}

/* These calls learn things from other ranks with no horizon attached, so assume the most. */
void races_leave(const struct visit *visit)
{
    if (call_is(visit->call, "Win_* File_* Probe Iprobe Mprobe Improbe Parrived Buffer_*"))
        races_learn(clock_nanoseconds());
}
