#include "tools/findings/findings.h"

#include "shm/settings/settings.h"
#include "tools/findings/formats.h"
#include "tools/findings/suppressions.h"
#include "tools/settings/mistakes.h"
#include "tools/writing/result_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* When many ranks fail at once, only the first few say so. */
enum { MOST_ENDINGS_PRINTED = 4 };

static struct finding_list list;
static char *file;
static bool has_let_error_pass;

/* Each %p stands for this process's id, so that the jobs of a test suite keep their files apart. */
static char *expand_name(const char *pattern)
{
    const char *mark = strstr(pattern, "%p");
    if (!mark)
        return copy_string(pattern);
    char *rest = expand_name(mark + strlen("%p"));
    char *name = format_string("%.*s%d%s", (int)(mark - pattern), pattern, getpid(), rest);
    free(rest);
    return name;
}

void findings_start(void)
{
    if (*setting_text(SETTING_SUPPRESS))
        suppressions_read(setting_text(SETTING_SUPPRESS));
    if (*setting_text(SETTING_FINDINGS))
        file = expand_name(setting_text(SETTING_FINDINGS));
    result_file_require("--findings", file);
}

static bool are_alike(const struct finding *one, const struct finding *other)
{
    return one->stack == other->stack && one->kind == other->kind &&
           strcmp(one->call, other->call) == 0;
}

/* Returns the finding's number. Keeps a copy of the text if it is new. */
static int count_in(const struct finding *finding)
{
    int number = 0;
    while (number < list.count && !are_alike(&list.items[number], finding))
        number++;
    if (number == list.count) {
        list.items = reallocate(list.items, (size_t)++list.count * sizeof *list.items);
        list.items[number] = *finding;
        list.items[number].text = copy_string(finding->text);
        list.items[number].is_suppressed = suppressions_cover(finding);
    }
    list.items[number].count++;
    return number;
}

static bool write_file(void)
{
    return !file || result_file_write(file, findings_format_for(file), &list);
}

static bool is_ending_to_print(const struct finding *finding, int world)
{
    static int endings, crashes;
    if (finding->signal)
        return crashes++ == 0;
    /* The launcher names a rank of its own that aborts. */
    bool is_named_anyway = world >= 0 && finding->kind == kind_named("abort");
    return !is_named_anyway && endings++ < MOST_ENDINGS_PRINTED;
}

int32_t findings_receive(struct finding_message *message, int world, FILE *out)
{
    struct finding finding = finding_read(message, (int)max64(world, 0));
    int number = count_in(&finding);
    const struct finding *first = &list.items[number];
    bool is_error = finding_is_error(first) && !first->is_suppressed;
    bool ends_job = finding.kind->severity == SEVERITY_FATAL ||
                    (is_error && !setting_number(SETTING_KEEP_GOING));
    has_let_error_pass |= is_error && !ends_job;
    if (ends_job ? is_ending_to_print(&finding, world) : first->count == 1 && !first->is_suppressed)
        finding_print(out, &finding);
    free(finding.text);
    /* Whoever waits for a program with no mpiexec does not wait for this launcher too. */
    if (ends_job && world < 0)
        write_file();
    /* Its repeats would be counted where this launcher does not look. */
    return ends_job ? FINDING_ENDS_JOB : world < 0 ? INT32_MAX : number;
}

void findings_record(struct finding finding)
{
    count_in(&finding);
    free(finding.text);
}

void findings_add_repeats(const _Atomic int64_t *repeats, int length)
{
    for (int i = 0; i < length && i < list.count; i++)
        list.items[i].count += min64(max64(repeats[i], 0), INT64_MAX >> 20);
}

/* One line serves all the stacks that lead to a place. */
static void print_total_if_first(const struct finding *finding)
{
    int64_t count = 0;
    int stacks = 0;
    FOR_EACH_FINDING (other, &list) {
        if (other->kind != finding->kind || strcmp(other->call, finding->call) != 0 ||
            strcmp(other->stack->place, finding->stack->place) != 0)
            continue;
        if (other < finding)
            return;
        count += other->count;
        stacks++;
    }
    fprintf(stderr, "  %" PRId64 " time%s: %s", count, count == 1 ? "" : "s", finding->kind->name);
    if (finding->call[0])
        fprintf(stderr, " in %s", finding->call);
    if (finding->stack->count > 0)
        fprintf(stderr, " at %s", finding->stack->place);
    if (stacks > 1)
        fprintf(stderr, ", with %d stacks", stacks);
    fputc('\n', stderr);
}

static void print_totals(void)
{
    struct totals totals = findings_count(&list);
    bool has_any = totals.errors + totals.warnings > 0;
    if (!totals.suppressed && !(has_any && setting_number(SETTING_KEEP_GOING)))
        return;
    fprintf(stderr, "ringmpi: %d error%s, %d warning%s, %d suppressed\n", totals.errors,
            totals.errors == 1 ? "" : "s", totals.warnings, totals.warnings == 1 ? "" : "s",
            totals.suppressed);
    FOR_EACH_FINDING (finding, &list)
        print_total_if_first(finding);
}

static bool has_fatal_finding(void)
{
    FOR_EACH_FINDING (finding, &list)
        if (finding->kind->severity == SEVERITY_FATAL)
            return true;
    return false;
}

bool findings_finish(const char *failure)
{
    print_totals();
    if (setting_number(SETTING_PRINT_SUPPRESSIONS))
        suppressions_propose(stderr, &list);
    bool is_explained =
        has_fatal_finding() || (findings_count(&list).errors && !has_let_error_pass);
    if (failure && !is_explained)
        findings_record((struct finding){kind_named("failure"), .rank = -1,
                                         .text = copy_string(failure), .stack = stack_of("")});
    return write_file() && !has_let_error_pass;
}

int findings_serve_one(int socket)
{
    static struct finding_message message;
    if (recv(socket, &message, sizeof message, MSG_WAITALL) != sizeof message)
        die("only the library can start mpiexec in this way");
    /* One write, so that the reports of several processes do not mix. */
    setvbuf(stderr, NULL, _IOFBF, 0);
    /* Nobody would be left to fail the job at its end. */
    setting_assign(SETTING_KEEP_GOING, "off");
    int32_t reply = 0;
    if (strcmp(message.kind, SETTING_MISTAKE) == 0)
        setting_explain_mistake(message.text);
    else
        reply = findings_receive(&message, -1, stderr);
    fflush(stderr);
    modules_release();
    reply = reply == FINDING_ENDS_JOB ? reply : 0;
    return send(socket, &reply, sizeof reply, MSG_NOSIGNAL) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
