#include "lib/inspect/stack.h"

#include "lib/inspect/python.h"
#include "lib/inspect/text.h"
#include "shm/os/self.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

struct walk {
    struct frames *frames;
    uintptr_t caller;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    const struct walk *walk = data;
    struct frames *frames = walk->frames;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    bool is_first = walk->caller ? address == walk->caller : was_interrupted;
    if (address && (is_first || frames->count > 0)) {
        frames->slots[frames->count] = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
        frames->returns[frames->count++] = address + (was_interrupted != 0);
    }
    return frames->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_walk(struct frames *frames, const void *caller)
{
    frames->count = 0;
    _Unwind_Backtrace(add_frame, &(struct walk){frames, (uintptr_t)caller});
    static const uintptr_t no_slot;
    if (frames->count == 0 && caller)
        *frames = (struct frames){1, {(uintptr_t)caller}, {&no_slot}};
}

/* A frame that goes on at the same address has the same size, so the next slot is right too. */
bool stack_is_unchanged(const struct frames *frames)
{
    for (int i = 0; i < frames->count; i++)
        if (*frames->slots[i] != frames->returns[i])
            return false;
    return true;
}

void stack_write(char stack[STACK_BYTES], const struct frames *frames, const char *script)
{
    struct text text = text_in(stack, STACK_BYTES);
    char modules[2][PATH_MAX] = {"", ""};
    char interpreter[PATH_MAX] = "";
    if (script && script[0])
        module_find(python_interpreter(), interpreter, sizeof interpreter);
    for (int i = 0; i < frames->count; i++) {
        char *module = modules[i % 2];
        char absolute[PATH_MAX];
        /* The return address may belong to the next line already. */
        uint64_t address = module_find((const char *)frames->returns[i] - 1, module, PATH_MAX);
        if (interpreter[0] && strcmp(module, interpreter) == 0)
            break;
        if (!module[0])
            text_add(&text, "?");
        else if (strcmp(modules[0], modules[1]) != 0)
            text_add_name(&text, realpath(module, absolute) ? absolute : module);
        text_add(&text, "+0x%" PRIx64 "\n", address);
    }
    text_add(&text, "%s", script ? script : "");
}
