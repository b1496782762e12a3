#include "tools/findings/findings.h"

#include "tools/settings/mistakes.h"

#include <stdlib.h>
#include <sys/socket.h>

/* When many ranks fail at once, only the first few say so. */
enum { MOST_ERRORS_PRINTED = 4 };

static struct finding *findings;
static int finding_count;

static bool are_alike(const struct finding *one, const struct finding *other)
{
    return one->stack == other->stack && one->kind == other->kind &&
           strcmp(one->call, other->call) == 0;
}

static bool is_to_print(const struct finding *finding, bool is_new)
{
    static int errors, crashes;
    if (finding->signal)
        return crashes++ == 0;
    return finding->kind->severity == SEVERITY_WARNING ? is_new : errors++ < MOST_ERRORS_PRINTED;
}

int32_t findings_add(struct finding finding, FILE *out)
{
    int number = 0;
    while (number < finding_count && !are_alike(&findings[number], &finding))
        number++;
    bool is_new = number == finding_count;
    if (is_to_print(&finding, is_new))
        finding_print(out, &finding);
    if (is_new) {
        findings = reallocate(findings, (size_t)++finding_count * sizeof *findings);
        findings[number] = finding;
    } else {
        free(finding.text);
    }
    return finding.kind->severity == SEVERITY_WARNING ? number : FINDING_ENDS_JOB;
}

int findings_serve_one(int socket)
{
    static struct finding_message message;
    if (recv(socket, &message, sizeof message, MSG_WAITALL) != sizeof message)
        die("only the library can start mpiexec in this way");
    /* One write, so that the reports of several processes do not mix. */
    setvbuf(stderr, NULL, _IOFBF, 0);
    int32_t reply = 0;
    if (strcmp(message.kind, SETTING_MISTAKE) == 0)
        setting_explain_mistake(message.text);
    else
        reply = findings_add(finding_read(&message, 0), stderr);
    fflush(stderr);
    modules_release();
    return send(socket, &reply, sizeof reply, MSG_NOSIGNAL) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
