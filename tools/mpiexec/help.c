#include "tools/mpiexec/help.h"

#include "shm/os/self.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/flags/flags.h"

#include <errno.h>
#include <stdio.h>

enum { HELP_COLUMN = 34 };

static void finish_entry(int width, const char *help)
{
    if (*help && width >= HELP_COLUMN - 1) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", *help ? HELP_COLUMN - width : 0, "", help);
}

static void print_flag(const struct flag *flag)
{
    int width = printf("  ");
    for (const char *letter = flag->names; *letter; letter++)
        width += *letter == ' ' ? printf(", ") : printf("%c", *letter);
    if (*flag->values)
        width += printf(" %s", flag->values);
    finish_entry(width, flag->help);
}

void help_print(void)
{
    printf("Usage: %s [FLAG...] PROGRAM [ARGUMENT...] [: [FLAG...] PROGRAM [ARGUMENT...]]...\n"
           "Runs an MPI job of up to %d ranks on this machine. Flags take one dash or two.\n",
           program_name(), JOB_MAX_RANKS);
    for (const struct flag_group *group = flag_groups; group->heading; group++) {
        printf("\n%s:\n", group->heading);
        for (const struct flag *flag = group->flags; flag->names; flag++)
            print_flag(flag);
    }
    printf("\nSettings, read from the environment and shown with their defaults:\n");
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        finish_entry(printf("  %s=%s", setting->name, setting->initial), setting->help);
    finish_entry(printf("  MPIEXEC_TIMEOUT="), "The default for --timeout");
}
