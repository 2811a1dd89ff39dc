/* The calls for wisdom. */
#include "execute/wisdom_store.h"
#include "wefft.h"

wefft_status wefft_wisdom_import(wefft_context *context, const char *path)
{
    return context ? wisdom_store_import(context, path) : FAIL(WEFFT_INVALID, "context is NULL");
}

wefft_status wefft_wisdom_export(wefft_context *context, const char *path)
{
    return context ? wisdom_store_export(context, path) : FAIL(WEFFT_INVALID, "context is NULL");
}

void wefft_wisdom_forget(wefft_context *context)
{
    if (context) wisdom_store_forget(context);
}
