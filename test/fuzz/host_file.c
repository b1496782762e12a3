/* A host file gives a number of slots, or a refusal that names the file. */
#include "test/fuzz/fuzz.h"
#include "tools/mpiexec/placement/hosts.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct hosts hosts = {0};
    bool accepted = text_read_lines("hosts", (const char *)data, bytes, hosts_read_line, &hosts);
    assert(accepted ? hosts.slots >= 0 : strstr(refusal_text(), "hosts") == refusal_text());
    return 0;
}
