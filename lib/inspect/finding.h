/* Tells the user what is wrong, by way of the launcher. Texts take the form that fail() describes.
 */
#pragma once

#include "lib/inspect/sites.h"
#include "shm/job/finding.h"

/* For --check, with a constant `kind`. The job ends, whatever the error handler, unless the
 * launcher lets it go on. Of the findings of one kind at one site, only the first is sent. */
void finding_report(const char *kind, const struct site *site, const char *format, ...)
    PRINTF_LIKE(3);

/* Leaves it to the caller to end the process. MPI need not have started. */
void finding_report_once(const char *kind, const struct call *call, const char *text);

/* Adds who sends it, and returns the reply. A signal handler may call it. */
int finding_send(struct finding_message *message);

/* "MPI_Send at halo.c:41", for use in a finding's text. */
struct site_words {
    char text[sizeof(struct site)];
};

struct site_words site_words(const struct site *site);

/* From now on, an error whose handler ends the job is reported. */
void findings_start(void);

/* Gives a program that has no launcher one, if the settings need all findings in one place.
 * Under --hold, waits for the launcher. */
void findings_start_collector(void);
