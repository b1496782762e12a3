#include "tools/writing/result_file.h"

#include "shm/base/base.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0, or why the file could not be written. */
static int obstacle_to_writing(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || !path[0] || path[strlen(path) - 1] == '/')
        return errno;
    char *copy = copy_string(path);
    int error = access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return error;
}

void result_file_require(const char *flag, const char *path)
{
    int error = path ? obstacle_to_writing(path) : 0;
    if (error)
        die("%s cannot write %s: %s", flag, path, strerror(error));
}

bool result_file_write(const char *path, void (*write)(FILE *out, const void *content),
                       const void *content)
{
    if (!path)
        return true;
    FILE *out = fopen(path, "we");
    if (out) {
        write(out, content);
        bool has_failed = ferror(out);
        if (fclose(out) == 0 && !has_failed)
            return true;
    }
    fprintf(stderr, "ringmpi: cannot write %s: %s\n", path, strerror(errno));
    return false;
}
