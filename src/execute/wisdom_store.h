/* A context's wisdom. Only rank 0 keeps it and tells the others, so all ranks choose alike. */
#ifndef WEFFT_EXECUTE_WISDOM_STORE_H
#define WEFFT_EXECUTE_WISDOM_STORE_H

#include "execute/context.h"
#include "problem/spec.h"

/* Both collective. */
wefft_status wisdom_store_import(wefft_context *context, const char *path);
wefft_status wisdom_store_export(wefft_context *context, const char *path);

/* Imports the file that WEFFT_WISDOM names, if any. */
wefft_status wisdom_store_import_from_environment(wefft_context *context);
void wisdom_store_forget(wefft_context *context);

/* Both collective. The settings are empty if the problem is not known. */
wefft_status wisdom_store_find(const wefft_context *context, const struct spec *spec,
                               struct tuning_text *settings, bool *known);
wefft_status wisdom_store_add(wefft_context *context, const struct spec *spec,
                              const struct tuning_text *settings);

#endif
