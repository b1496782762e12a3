#include "tools/mpiexec/help.h"

#include "shm/os/self.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/flags/flags.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { HELP_COLUMN = 34, COMMON_HELP_COLUMN = 24, SCREEN_WIDTH = 80 };

/* With the lines around them, these fill at most a screen of 24 lines. */
static const char *const common_flags[] = {
    "-n",    "-x",        "-l",       "--bind-to",  "--check", "--explore", "--timeout",
    "--gdb", "--summary", "--report", "--findings", "--nodes", "--network", "--scale",
};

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

static void print_group(const struct flag_group *group)
{
    printf("%s:\n", group->heading);
    for (const struct flag *flag = group->flags; flag->names; flag++)
        print_flag(flag);
}

static void print_settings(void)
{
    puts("Settings, read from the environment and shown with their defaults:");
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        finish_entry(printf("  %s=%s", setting->name, setting->initial), setting->help);
    finish_entry(printf("  MPIEXEC_TIMEOUT="), "The default for --timeout");
}

static void print_topics(void)
{
    int width = printf("\n`%s --help TOPIC` lists the rest:", program_name());
    for (const struct flag_group *group = flag_groups; group->topic; group++) {
        if (width + (int)strlen(group->topic) + 2 > SCREEN_WIDTH)
            width = printf("\n ");
        width += printf(" %s,", group->topic);
    }
    puts(" settings or all.");
}

static void print_first_screen(void)
{
    printf("Usage: %s [FLAG...] PROGRAM [ARGUMENT...] [: [FLAG...] PROGRAM...]...\n"
           "Runs an MPI job of up to %d ranks on this machine. Flags take one dash or two.\n\n",
           program_name(), JOB_MAX_RANKS);
    for (size_t i = 0; i < ARRAY_LENGTH(common_flags); i++) {
        const struct flag *flag = flag_find(common_flags[i]);
        int width = printf("  %s %s", common_flags[i], flag->values);
        printf("%*s%s\n", COMMON_HELP_COLUMN - width, "", flag->help);
    }
    print_topics();
}

static void print_all_topics(void)
{
    for (const struct flag_group *group = flag_groups; group->topic; group++) {
        putchar('\n');
        print_group(group);
    }
    putchar('\n');
    print_settings();
}

/* The command line's reader takes it for a program. */
static const char *word_after_help(const struct application *application)
{
    int count = application->program_count;
    return count > 0 ? application->programs[count - 1].command.items[0] : "";
}

void help_print(const struct plan *plan)
{
    const char *topic = word_after_help(&plan->application);
    const struct flag_group *group = flag_groups;
    while (group->topic && strcasecmp(topic, group->topic) != 0)
        group++;
    if (group->topic) {
        print_group(group);
    } else if (strcasecmp(topic, "settings") == 0) {
        print_settings();
    } else {
        print_first_screen();
        if (strcasecmp(topic, "all") == 0 || !isatty(STDOUT_FILENO))
            print_all_topics();
    }
}
