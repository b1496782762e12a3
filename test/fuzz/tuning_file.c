/* A tuning file gives rules in the order in which they are looked up, or a message. */
#include "coll/choice/policy.h"
#include "test/fuzz/fuzz.h"

#include <assert.h>
#include <stdlib.h>

static void check_rules(const struct kind_policy *kind)
{
    for (int i = 0; i < kind->rule_count; i++) {
        const struct tuning_rule *rule = &kind->rules[i];
        assert(rule->ranks >= 1 && rule->bytes >= 0);
        assert(i == 0 || rule[-1].ranks > rule->ranks ||
               (rule[-1].ranks == rule->ranks && rule[-1].bytes > rule->bytes));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct policy policy = {0};
    char *mistake = policy_parse_tuning(&policy, (const char *)data, bytes);
    assert(!mistake || *mistake);
    for (int kind = 0; !mistake && kind < COLL_KIND_COUNT; kind++)
        check_rules(&policy.kinds[kind]);
    free(mistake);
    policy_free(&policy);
    return 0;
}
