#include "circumstances.h"

#include "settings.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

const char *library_name(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    return tidy_line(version);
}

/* Such as "MPICH 4.1" for "MPICH Version: 4.1", and "Open MPI v5.0" for "Open MPI v5.0, ...". */
static const char *short_name(const char *library)
{
    const char *filler = strstr(library, " Version:");
    if (filler)
        library = format_text("%.*s%s", (int)(filler - library), library, strchr(filler, ':') + 1);
    size_t length = strcspn(library, "0123456789");
    return format_text("%.*s", (int)(length + strcspn(library + length, " ,")), library);
}

static const char *processor_name(void)
{
    struct utsname system;
    uname(&system);
    const char *name = tidy_line(system.machine);
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return name;
    char line[256], model[256];
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, "model name : %255[^\n]", model) == 1) {
            name = tidy_line(model);
            break;
        }
    }
    fclose(file);
    return name;
}

struct result describe_circumstances(const struct options *options)
{
    char date[sizeof "2000-01-01T00:00:00Z"];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    const char *library = library_name();
    return (struct result){
        .label = options->label ? options->label
                                : format_text("%s%s", short_name(library),
                                              options->uses_alloc_mem ? " with MPI_Alloc_mem" : ""),
        .library = library,
        .machine = format_text("%s, %ld CPUs, a job of %d ranks", processor_name(),
                               sysconf(_SC_NPROCESSORS_ONLN), world_size()),
        .date = format_text("%s", date),
        .settings = describe_settings(options, library),
        .overlap = NO_OVERLAP,
    };
}
