/* A context's wisdom. Only rank 0 keeps it and tells the others, so all ranks choose alike. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/handles.h"
#include "base/text.h"

static wefft_status file_failure(const char *action, const char *path)
{
    return FAIL(WEFFT_INVALID, "cannot %s %s: %s", action, path, strerror(errno));
}

static wefft_status import(struct wisdom *wisdom, const char *path)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) return file_failure("read", path);
    const wefft_status status = wisdom_read(wisdom, stream, path);
    fclose(stream);
    return status;
}

static bool write_and_close(const struct wisdom *wisdom, FILE *stream)
{
    if (!stream) return false;
    wisdom_write(wisdom, stream);
    const bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

/* A plain file is replaced in one step, so that neither a full disk nor another job that reads it
 * meets half of it. Links and devices are written through. */
static wefft_status export(struct wisdom *wisdom, const char *path)
{
    struct stat old;
    const bool exists = lstat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_and_close(wisdom, fopen(path, "wbe")) ? WEFFT_OK : file_failure("write", path);

    char *draft = NULL;
    if (asprintf(&draft, "%s.%ld.part", path, (long)getpid()) < 0) return OUT_OF_HOST_MEMORY();
    FILE *stream = fopen(draft, "wbxe");
    const bool ours = stream != NULL;
    if (ours && exists) fchmod(fileno(stream), old.st_mode);
    const wefft_status status = write_and_close(wisdom, stream) && rename(draft, path) == 0
                                    ? WEFFT_OK
                                    : file_failure("write", path);
    if (ours && status != WEFFT_OK) unlink(draft);
    free(draft);
    return status;
}

/* Collective. */
static wefft_status on_first_rank(wefft_context *context, const char *path,
                                  wefft_status (*act)(struct wisdom *, const char *))
{
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    const struct team *team = &context->fabric.all;
    if (team->rank != 0) return team_agree(team, WEFFT_OK);
    return team_agree(team, path && *path ? act(&context->wisdom, path)
                                          : FAIL(WEFFT_INVALID, "path is NULL or empty"));
}

wefft_status wefft_wisdom_import(wefft_context *context, const char *path)
{
    return on_first_rank(context, path, import);
}

wefft_status wefft_wisdom_export(wefft_context *context, const char *path)
{
    return on_first_rank(context, path, export);
}

void wefft_wisdom_forget(wefft_context *context)
{
    if (!context) return;
    free(context->wisdom.lessons.at);
    context->wisdom = (struct wisdom){0};
}

wefft_status recall_from_environment(wefft_context *context)
{
    const char *path = text_from_environment("WEFFT_WISDOM");
    const wefft_status status =
        path && context->fabric.all.rank == 0 ? import(&context->wisdom, path) : WEFFT_OK;
    return status == WEFFT_OK ? status : FAIL(status, "WEFFT_WISDOM: %s", error_text());
}

static struct lesson question_of(const wefft_context *context, const struct spec *spec)
{
    return wisdom_question(context->device.name, spec->ranks, &spec->problem);
}

wefft_status recall_tuning(const wefft_context *context, struct spec *spec, bool *known)
{
    struct {
        bool known;
        struct tuning_text settings;
    } answer = {0};
    const struct lesson question = question_of(context, spec);
    const struct lesson *lesson = wisdom_find(&context->wisdom, &question);
    if (lesson) {
        answer.known = true;
        answer.settings = lesson->settings;
    }
    TRY_MPI(MPI_Bcast(&answer, sizeof answer, MPI_BYTE, 0, context->fabric.all.comm));
    *known = answer.known;
    spec->tuning = answer.settings;
    return WEFFT_OK;
}

wefft_status recall_keep(wefft_context *context, const struct spec *spec)
{
    const struct team *team = &context->fabric.all;
    struct lesson lesson = question_of(context, spec);
    lesson.settings = spec->tuning;
    return team_agree(team, team->rank == 0 ? wisdom_learn(&context->wisdom, &lesson) : WEFFT_OK);
}
