#include "tools/symbols/stack.h"

#include "tools/symbols/source_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_INSTALLED_CALLERS = 3 };

/* Returns false once the frames that follow would only be those that start a program. */
static bool add_frame(struct stack *stack, const struct frame *frame)
{
    bool is_main = strcmp(frame->function, "main") == 0;
    bool is_fortran_main = is_main && frame->module[0] && source_is_fortran(frame->file);
    /* gfortran's main only calls the main program, which may be inlined there. */
    if ((is_fortran_main && stack->count > 0 &&
         stack->frames[stack->count - 1].address == frame->address) ||
        strcmp(frame->function, "__libc_start_main") == 0)
        return false;
    stack->frames = reallocate(stack->frames, (size_t)(stack->count + 1) * sizeof *frame);
    stack->frames[stack->count++] = *frame;
    if (is_fortran_main)
        stack->frames[stack->count - 1].function = FORTRAN_MAIN;
    return !is_main && strcmp(frame->function, FORTRAN_MAIN) != 0;
}

static bool add_instruction(struct stack *stack, char *line, const char **module)
{
    char *plus = strrchr(make_printable(line), '+');
    if (!plus)
        return true;
    *plus = '\0';
    if (line[0])
        *module = strcmp(line, "?") == 0 ? "" : line;
    struct frame frames[MAX_INLINED];
    int count = module_look_up(*module, strtoull(plus + 1, NULL, 16), frames);
    for (int i = 0; i < count; i++)
        if (!add_frame(stack, &frames[i]))
            return false;
    return true;
}

static bool add_script_line(struct stack *stack, char *line)
{
    char *file = strsep(&line, "\t");
    char *number = strsep(&line, "\t");
    struct frame frame = {
        .module = "",
        .function = copy_string(line ? make_printable(line) : ""),
        .file = copy_string(make_printable(file)),
        .line = (int)max64((int)strtol(number, NULL, 10), 1),
    };
    add_frame(stack, &frame);
    return true;
}

static void read_frames(struct stack *stack, const char *text)
{
    char *lines = copy_string(text);
    const char *module = "";
    for (char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!(strchr(line, '\t') ? add_script_line(stack, line)
                                 : add_instruction(stack, line, &module)))
            break;
    }
    free(lines);
    while (stack->count > 1 && module_is_libc(stack->frames[stack->count - 1].module))
        stack->count--;
}

const struct stack *stack_of(const char *text)
{
    static struct map stacks;
    struct stack *stack = MAP_ITEM(map_find(&stacks, text_key(text)), struct stack, node);
    if (!stack) {
        stack = allocate_zeroed(1, sizeof *stack);
        read_frames(stack, text);
        stack->place = copy_string(frame_place(stack_own_frame(stack, 0)).text);
        map_insert(&stacks, &stack->node, text_key(copy_string(text)));
    }
    return stack;
}

int stack_mpi_caller(const struct stack *stack)
{
    for (int i = 1; i < stack->count; i++)
        if (module_is_mpi(stack->frames[i - 1].module) && !module_is_mpi(stack->frames[i].module))
            return i;
    return 0;
}

const char *stack_mpi_procedure(const struct stack *stack)
{
    for (int i = stack_mpi_caller(stack) - 1; i >= 0; i--) {
        const char *name = stack->frames[i].function;
        name += name[0] == 'P';
        if (strncmp(name, "MPI_", strlen("MPI_")) == 0)
            return name;
    }
    return "";
}

static bool is_installed(const char *path)
{
    static const char *const parts[] = {"/usr/bin/",     "/usr/include/",   "/usr/local/include/",
                                        "/usr/lib/",     "/usr/lib64/",     "/usr/local/lib/",
                                        "/include/c++/", "/site-packages/", "/dist-packages/",
                                        "/lib/python3",  "<frozen "};
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    const char *conda = getenv("CONDA_PREFIX");
    return conda && conda[0] && strncmp(path, conda, strlen(conda)) == 0 &&
           path[strlen(conda)] == '/';
}

/* A library that was built elsewhere may have lines too, but its sources are not here. */
static int likeness_to_own(const struct frame *frame)
{
    if (is_installed(frame->module) || is_installed(frame->file) || module_is_mpi(frame->module))
        return 0;
    return frame->line == 0 ? 1 : access(frame->file, R_OK) != 0 ? 2 : 3;
}

const struct frame *stack_own_frame(const struct stack *stack, int first)
{
    static const struct frame unknown = {.module = "", .function = "", .file = ""};
    const struct frame *best = &unknown;
    int best_likeness = -1;
    for (int i = first; i < stack->count; i++) {
        int likeness = likeness_to_own(&stack->frames[i]);
        if (likeness > best_likeness) {
            best = &stack->frames[i];
            best_likeness = likeness;
        }
    }
    return best;
}

struct place frame_place(const struct frame *frame)
{
    struct place place;
    size_t room = sizeof place.text;
    if (frame->line)
        snprintf(place.text, room, "%.200s:%d", basename(frame->file), frame->line);
    else if (frame->function[0])
        snprintf(place.text, room, "%.200s+0x%" PRIx64, frame->function, frame->offset);
    else if (frame->module[0])
        snprintf(place.text, room, "%.200s+0x%" PRIx64, basename(frame->module), frame->address);
    else
        snprintf(place.text, room, "0x%" PRIx64 " (in no loaded library)", frame->address);
    return place;
}

void frame_print(FILE *out, const struct frame *frame)
{
    if (frame->line && frame->function[0])
        fprintf(out, "%s at ", frame->function);
    fputs(frame_place(frame).text, out);
}

static int count_installed(const struct stack *stack, int first)
{
    int end = first;
    while (end < stack->count && likeness_to_own(&stack->frames[end]) == 0)
        end++;
    return end - first;
}

/* A test runner alone has dozens of frames around the user's. */
void stack_print(FILE *out, const struct stack *stack, int first, int indent)
{
    const struct frame *own = stack_own_frame(stack, first);
    for (int i = first; i < stack->count; i++) {
        int installed =
            &stack->frames[i] > own && likeness_to_own(own) ? count_installed(stack, i) : 0;
        fprintf(out, "%*s", indent, "");
        if (installed > MOST_INSTALLED_CALLERS) {
            fprintf(out, "(%d frames in installed code)", installed);
            i += installed - 1;
        } else {
            frame_print(out, &stack->frames[i]);
        }
        fputc('\n', out);
    }
}
