/* A rank file binds ranks to CPUs that the job may use, or gives a refusal that names the file. */
#include "tools/mpiexec/placement/rank_file.h"
#include "test/fuzz/fuzz.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <assert.h>
#include <string.h>

enum { RANKS = 8 };

static void check_bindings(const struct rank_file *file)
{
    cpu_set_t allowed = topology_allowed_cpus();
    for (int rank = 0; rank < RANKS; rank++) {
        cpu_set_t both;
        CPU_OR(&both, &allowed, &file->bindings[rank]);
        assert(CPU_EQUAL(&both, &allowed));
        assert(rank < file->rank_count || CPU_COUNT(&file->bindings[rank]) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct rank_file file;
    rank_file_init(&file, LEVEL_CORE, RANKS);
    if (text_read_lines("ranks", (const char *)data, bytes, rank_file_read_line, &file))
        check_bindings(&file);
    else
        assert(strstr(refusal_text(), "ranks") == refusal_text());
    rank_file_free(&file);
    return 0;
}
