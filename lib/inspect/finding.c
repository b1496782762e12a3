#include "lib/inspect/finding.h"

#include "lib/object/observer.h"
#include "shm/base/map.h"
#include "shm/job/directory.h"
#include "shm/job/singleton.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct sent_finding {
    struct map_node node;
    int number;
};

/* The last resort, with no mpiexec to be had: each place is a module and an address. */
static void print_unnamed(struct finding_message *message)
{
    for (char *place; (place = strstr(message->text, PLACE_OPEN)) && strstr(place, PLACE_CLOSE);) {
        const char *rest = strstr(place, PLACE_CLOSE) + 1;
        size_t length = strcspn(place + 1, "\n" PLACE_CLOSE);
        memmove(place, place + 1, length);
        memmove(place + length, rest, strlen(rest) + 1);
    }
    dprintf(STDERR_FILENO, "ringmpi: %s: %s at %.*s: %s\n", message->kind, message->site.call,
            (int)strcspn(message->site.stack, "\n"), message->site.stack, message->text);
}

int finding_send(struct finding_message *message)
{
    message->tag = FINDING_TAG;
    message->rank = runtime.job ? runtime.rank : -1;
    message->job_id = runtime.job ? runtime.job->id : 0;
    pid_t reporter = 0;
    int launcher = runtime.job ? directory_connect(runtime.job) : -1;
    if (launcher < 0)
        launcher = singleton_start_reporter(&reporter);

    int32_t reply = FINDING_ENDS_JOB;
    if (UNINTERRUPTED(send(launcher, message, sizeof *message, MSG_NOSIGNAL)) != sizeof *message ||
        shutdown(launcher, SHUT_WR) != 0 ||
        UNINTERRUPTED(recv(launcher, &reply, sizeof reply, 0)) != sizeof reply)
        print_unnamed(message);
    if (launcher >= 0)
        close(launcher);
    if (reporter)
        UNINTERRUPTED(waitpid(reporter, NULL, 0));
    return reply;
}

void finding_report(const char *kind, const struct site *site, const char *format, ...)
{
    static struct map sent;
    struct map_key key = number_key(mix64((uintptr_t)site) + (uintptr_t)kind);
    struct sent_finding *known = MAP_ITEM(map_find(&sent, key), struct sent_finding, node);
    if (known) {
        job_diagnosis()->repeats[known->number]++;
        return;
    }
    struct finding_message message = {0};
    strcpy(message.kind, kind);
    memcpy(&message.site, site, site_bytes(site));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    int reply = finding_send(&message);
    if (reply == FINDING_ENDS_JOB)
        runtime_abort(1);
    if (reply >= COUNTED_FINDINGS)
        return;
    known = allocate(sizeof *known);
    known->number = reply;
    map_insert(&sent, &known->node, key);
}

void finding_report_once(const char *kind, const struct call *call, const char *text)
{
    struct finding_message message = {0};
    strcpy(message.kind, kind);
    snprintf(message.text, sizeof message.text, "%s", text);
    site_fill(&message.site, call);
    finding_send(&message);
}

struct site_words site_words(const struct site *site)
{
    struct site_words words;
    snprintf(words.text, sizeof words.text, "%s at " PLACE_OPEN "%s" PLACE_CLOSE, site->call,
             site->stack);
    return words;
}

static void report_failed_call(const struct call *call)
{
    finding_report_once("mpi-error", call, failure_text());
}

void findings_start(void)
{
    OBSERVE(call_failing, report_failed_call);
}

void findings_start_collector(void)
{
    bool is_wanted = findings_may_pass() || *setting_text(SETTING_FINDINGS) ||
                     setting_number(SETTING_PRINT_SUPPRESSIONS);
    if (is_wanted && !getenv(JOB_VARIABLE) && !singleton_start_launcher(&runtime.segment))
        die("cannot start the mpiexec that collects findings: %s", strerror(errno));
    if (runtime.job->launcher_id && setting_number(SETTING_HOLD))
        finding_report_once(HOLD_REQUEST, current_call, "");
}
