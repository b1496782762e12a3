/* Writes findings in RingMPI's own JSON. */
#include "tools/findings/formats.h"
#include "tools/writing/quoting.h"

#include <inttypes.h>

static void write_name(FILE *out, const char *key, const char *name)
{
    fprintf(out, "\"%s\":", key);
    json_string(out, name[0] ? name : NULL);
    fputc(',', out);
}

static void write_source(FILE *out, const struct frame *frame)
{
    write_name(out, "function", frame->function);
    write_name(out, "file", frame->file);
    if (frame->line)
        fprintf(out, "\"line\":%d", frame->line);
    else
        fputs("\"line\":null", out);
}

static void write_frame(FILE *out, const struct frame *frame)
{
    fputc('{', out);
    write_name(out, "module", frame->module);
    if (frame->module[0])
        fprintf(out, "\"address\":\"0x%" PRIx64 "\",", frame->address);
    write_source(out, frame);
    fputc('}', out);
}

static void write_finding(FILE *out, const struct finding *finding)
{
    fprintf(out, "{\"kind\":\"%s\",\"severity\":\"%s\",\"count\":%" PRId64 ",\"world\":%d,",
            finding->kind->name, finding_severity(finding), finding->count, finding->world);
    if (finding->rank >= 0)
        fprintf(out, "\"rank\":%d,", finding->rank);
    else
        fputs("\"rank\":null,", out);
    write_name(out, "call", finding->call);
    write_source(out, stack_own_frame(finding->stack, 0));
    fputs(",\n \"message\":", out);
    json_string(out, finding->text);
    fputs(",\n \"stack\":[", out);
    for (int i = 0; i < finding->stack->count; i++) {
        fprintf(out, "%s\n  ", json_comma(i));
        write_frame(out, &finding->stack->frames[i]);
    }
    fputs("]}", out);
}

void findings_write_json(FILE *out, const void *list)
{
    fprintf(out, "{\"format\":\"ringmpi-findings\",\"version\":%d,\"suppressed\":%d,\"findings\":[",
            FINDINGS_FORMAT_VERSION, findings_count(list).suppressed);
    int written = 0;
    FOR_EACH_FINDING (finding, list) {
        fprintf(out, "%s\n", json_comma(written++));
        write_finding(out, finding);
    }
    fputs("]}\n", out);
}
