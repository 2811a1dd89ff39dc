#include "execute/wisdom_store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

    char *temporary = NULL;
    if (asprintf(&temporary, "%s.%ld.part", path, (long)getpid()) < 0) return OUT_OF_HOST_MEMORY();
    FILE *stream = fopen(temporary, "wbxe");
    const bool ours = stream != NULL;
    if (ours && exists) fchmod(fileno(stream), old.st_mode);
    const wefft_status status = write_and_close(wisdom, stream) && rename(temporary, path) == 0
                                    ? WEFFT_OK
                                    : file_failure("write", path);
    if (ours && status != WEFFT_OK) unlink(temporary);
    free(temporary);
    return status;
}

/* Collective. */
static wefft_status on_first_rank(wefft_context *context, const char *path,
                                  wefft_status (*act)(struct wisdom *, const char *))
{
    const struct communicator *communicator = &context->transport.all;
    if (communicator->rank != 0) return communicator_agree(communicator, WEFFT_OK);
    return communicator_agree(communicator, path && *path
                                                ? act(&context->wisdom, path)
                                                : FAIL(WEFFT_INVALID, "path is NULL or empty"));
}

wefft_status wisdom_store_import(wefft_context *context, const char *path)
{
    return on_first_rank(context, path, import);
}

wefft_status wisdom_store_export(wefft_context *context, const char *path)
{
    return on_first_rank(context, path, export);
}

void wisdom_store_forget(wefft_context *context)
{
    free(context->wisdom.entries.at);
    context->wisdom = (struct wisdom){0};
}

wefft_status wisdom_store_import_from_environment(wefft_context *context)
{
    const char *path = text_from_environment("WEFFT_WISDOM");
    const wefft_status status =
        path && context->transport.all.rank == 0 ? import(&context->wisdom, path) : WEFFT_OK;
    return status == WEFFT_OK ? status : FAIL(status, "WEFFT_WISDOM: %s", error_text());
}

static struct wisdom_entry key_of(const wefft_context *context, const struct spec *spec)
{
    return wisdom_key(context->device.runtime->info.name, spec);
}

wefft_status wisdom_store_find(const wefft_context *context, const struct spec *spec,
                               struct tuning_text *settings, bool *known)
{
    struct {
        bool known;
        struct tuning_text settings;
    } answer = {0};
    const struct wisdom_entry key = key_of(context, spec);
    const struct wisdom_entry *entry = wisdom_find(&context->wisdom, &key);
    if (entry) {
        answer.known = true;
        answer.settings = entry->settings;
    }
    TRY_MPI(MPI_Bcast(&answer, sizeof answer, MPI_BYTE, 0, context->transport.all.comm));
    *known = answer.known;
    *settings = answer.settings;
    return WEFFT_OK;
}

wefft_status wisdom_store_add(wefft_context *context, const struct spec *spec,
                              const struct tuning_text *settings)
{
    const struct communicator *communicator = &context->transport.all;
    struct wisdom_entry entry = key_of(context, spec);
    entry.settings = *settings;
    return communicator_agree(communicator, communicator->rank == 0
                                                ? wisdom_add_entry(&context->wisdom, &entry)
                                                : WEFFT_OK);
}
