#include "tools/explore/story.h"

#include "tools/symbols/stack.h"

#include <inttypes.h>

static void print_site(FILE *out, const struct site *site)
{
    const struct stack *stack = stack_of(site->stack);
    fputs(*site->call ? site->call : "a call", out);
    if (stack->count > 0)
        fprintf(out, " at %s", stack->place);
}

static const char *ordinal_ending(int number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    return number % 10 > 3 || number / 10 % 10 == 1 ? "th" : endings[number % 10];
}

/* Its place reads the same in C and in Fortran, which an index would not. */
static void print_request(FILE *out, const struct told_entry *told)
{
    if (told->entry.option < 0 || told->entry.option == INT32_MAX) {
        fputs("found no request complete", out);
        return;
    }
    int place = told->entry.option + 1;
    fprintf(out, "returned its %d%s request", place, ordinal_ending(place));
    if (*told->origin.call) {
        fputs(", from ", out);
        print_site(out, &told->origin);
    }
}

static void print_with_peer(FILE *out, const char *words, int peer, const char *otherwise)
{
    if (peer >= 0)
        fprintf(out, "%s rank %d", words, peer);
    else
        fputs(otherwise, out);
}

static void print_deed(FILE *out, const struct told_entry *told)
{
    int peer = told->entry.peer;
    bool found_nothing = told->entry.option == OPTION_NOTHING;
    switch (told->entry.kind) {
    case ENTRY_SENDER:
        print_with_peer(out, "matched the message from", peer,
                        found_nothing ? "found no message yet" : "matched another job's message");
        break;
    case ENTRY_REQUEST:
        print_request(out, told);
        break;
    case ENTRY_NO_MORE:
        fputs("returned no further request", out);
        break;
    case ENTRY_ALL:
        fputs(found_nothing ? "reported no completion yet" : "reported completion", out);
        break;
    case ENTRY_LOCK:
        print_with_peer(out, "was next to lock", peer, "was next to lock the window");
        break;
    case ENTRY_ATOMIC:
        print_with_peer(out, "was next to act on", peer, "was next");
        break;
    case ENTRY_BUFFERED:
        print_with_peer(out, "buffered its message to", peer, "buffered its message");
        break;
    case ENTRY_LEFT_EARLY:
        fputs("did not wait for all members", out);
        break;
    default:
        fputs("polled in vain for so long that it counts as blocked", out);
    }
}

static bool has_buffered(const struct run *run)
{
    for (int i = 0; i < run->story_count; i++)
        if (run->story[i].entry.kind == ENTRY_BUFFERED ||
            run->story[i].entry.kind == ENTRY_LEFT_EARLY)
            return true;
    return false;
}

void story_print(FILE *out, const struct run *run, const struct script *script)
{
    if (run->untold_count > 0)
        fprintf(out, "  (%" PRId64 " earlier choices are left out)\n", run->untold_count);
    for (int i = run->story_count - 1; i >= 0; i--) {
        fprintf(out, "  rank %d: ", run->story[i].entry.rank);
        print_site(out, &run->story[i].site);
        fputc(' ', out);
        print_deed(out, &run->story[i]);
        fputc('\n', out);
    }
    if (script->keeps_habits)
        fputs("  Sends and collectives were buffered as they are without --explore.\n", out);
    else
        fprintf(out,
                "  No %ssend or collective was buffered: each waited for its partners, as the "
                "standard allows.\n",
                has_buffered(run) ? "other " : "");
}
