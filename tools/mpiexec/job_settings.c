#include "tools/mpiexec/job_settings.h"

#include "shm/os/self.h"
#include "shm/settings/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The last NAME=VALUE that the program's own flags give, or NULL. */
static const char *own_assignment(const struct program *program, const char *name)
{
    const struct words *variables = &program->own.variables;
    for (int i = variables->count - 1; i >= 0; i--) {
        const char *entry = variables->items[i];
        if (strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=')
            return entry;
    }
    return NULL;
}

/* The ranks would agree among themselves, but on the value of whichever starts first. */
static void spread_setting(struct application *application, const char *name)
{
    const char *first = NULL;
    const char *other = NULL;
    for (int i = 0; i < application->program_count; i++) {
        const char *own = own_assignment(&application->programs[i], name);
        first = first ? first : own;
        other = own && strcmp(own, first) != 0 ? own : other;
    }
    if (!first)
        return;
    if (other)
        fprintf(stderr, "%s: warning: one program has %s and another %s. All use the first.\n",
                program_name(), first, other);
    for (int i = 0; i < application->program_count; i++)
        words_add(&application->programs[i].own.variables, first);
    words_add(&application->common.variables, first);
}

void job_settings_adopt(struct plan *plan)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_is_world_wide(id))
            spread_setting(&plan->application, settings[id].name);
    const struct words *variables = &plan->application.common.variables;
    for (int i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], "RINGMPI_", strlen("RINGMPI_")) == 0)
            putenv(variables->items[i]);
    settings_read_environment();
    if (!plan->has_abi)
        plan->abi = (enum abi)setting_number(SETTING_ABI);
}
