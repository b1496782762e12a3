/* Writes findings as SARIF 2.1.0, for code scanning. */
#include "tools/findings/formats.h"
#include "tools/writing/quoting.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* Services look for a relative path in the repository, from whose root the job is likely to run. */
static void write_uri(FILE *out, const char *path)
{
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    if (length > 0 && strncmp(path, folder, length) == 0 && path[length] == '/')
        path += length + 1;
    fprintf(out, "\"%s", path[0] == '/' ? "file://" : "");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        if (isalnum(*byte) || strchr("/-._~", *byte))
            fputc(*byte, out);
        else
            fprintf(out, "%%%02X", *byte);
    fputc('"', out);
}

static void write_location(FILE *out, const struct frame *frame)
{
    fputs("{\"message\":{\"text\":", out);
    json_string(out, frame->function[0] ? frame->function : frame_place(frame).text);
    fputc('}', out);
    if (frame->line || frame->module[0]) {
        fputs(",\"physicalLocation\":{\"artifactLocation\":{\"uri\":", out);
        write_uri(out, frame->line ? frame->file : frame->module);
        fputc('}', out);
        if (frame->line)
            fprintf(out, ",\"region\":{\"startLine\":%d}", frame->line);
        fputc('}', out);
    }
    fputc('}', out);
}

static void write_stack(FILE *out, const struct stack *stack)
{
    fputs(",\n \"locations\":[", out);
    write_location(out, stack_own_frame(stack, 0));
    fputs("],\n \"stacks\":[{\"frames\":[", out);
    for (int i = 0; i < stack->count; i++) {
        fprintf(out, "%s\n  {\"location\":", json_comma(i));
        write_location(out, &stack->frames[i]);
        fputc('}', out);
    }
    fputs("]}]", out);
}

static void write_result(FILE *out, const struct finding *finding)
{
    fprintf(out, "{\"ruleId\":\"%s\",\"level\":\"%s\",\"occurrenceCount\":%" PRId64,
            finding->kind->name, finding_severity(finding), finding->count);
    fprintf(out, ",\"properties\":{\"rank\":%d,\"call\":", finding->rank);
    json_string(out, finding->call);
    fputs("},\n \"message\":{\"text\":", out);
    json_string(out, finding->text);
    fputc('}', out);
    if (finding->stack->count > 0)
        write_stack(out, finding->stack);
    fputc('}', out);
}

void findings_write_sarif(FILE *out, const void *list)
{
    fputs("{\"version\":\"2.1.0\",\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\n"
          "\"runs\":[{\"tool\":{\"driver\":{\"name\":\"RingMPI\",\"version\":\"" RINGMPI_VERSION
          "\",\"rules\":[",
          out);
    for (const struct kind *kind = kinds; kind->name; kind++)
        fprintf(out, "%s\n{\"id\":\"%s\",\"shortDescription\":{\"text\":\"%s\"}}",
                json_comma(kind - kinds), kind->name, kind->meaning);
    fputs("]}},\n\"results\":[", out);
    int written = 0;
    FOR_EACH_FINDING (finding, list) {
        fprintf(out, "%s\n", json_comma(written++));
        write_result(out, finding);
    }
    fputs("]}]}\n", out);
}
