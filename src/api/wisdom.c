/* The calls for wisdom. */
#include "api/handles.h"
#include "execute/wisdom_store.h"
#include "wefft.h"

wefft_status wefft_wisdom_import(wefft_context *context, const char *path)
{
    TRY(check_handle(context, "context"));
    return wisdom_store_import(context, path);
}

wefft_status wefft_wisdom_export(wefft_context *context, const char *path)
{
    TRY(check_handle(context, "context"));
    return wisdom_store_export(context, path);
}

void wefft_wisdom_forget(wefft_context *context)
{
    if (context) wisdom_store_forget(context);
}
