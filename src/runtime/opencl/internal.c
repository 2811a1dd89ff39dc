#include "runtime/opencl/internal.h"

#include <string.h>

#define NAMED(code) \
    case code: return #code;

static const char *code_name(cl_int code)
{
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE)
        NAMED(CL_COMPILER_NOT_AVAILABLE)
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        NAMED(CL_OUT_OF_RESOURCES)
        NAMED(CL_OUT_OF_HOST_MEMORY)
        NAMED(CL_BUILD_PROGRAM_FAILURE)
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAMED(CL_INVALID_VALUE)
        NAMED(CL_INVALID_CONTEXT)
        NAMED(CL_INVALID_COMMAND_QUEUE)
        NAMED(CL_INVALID_MEM_OBJECT)
        NAMED(CL_INVALID_KERNEL_ARGS)
        NAMED(CL_INVALID_WORK_GROUP_SIZE)
        NAMED(CL_INVALID_EVENT_WAIT_LIST)
        NAMED(CL_INVALID_EVENT)
        NAMED(CL_INVALID_OPERATION)
        NAMED(CL_INVALID_BUFFER_SIZE)
    default: return "an OpenCL error";
    }
}

void opencl_explain(cl_int code, const char *action)
{
    error_set("%s failed with %s (%d)", action, code_name(code), code);
}

bool opencl_has_extension(const struct opencl *opencl, const char *name)
{
    const size_t length = strlen(name);
    for (const char *word = opencl->extensions; *word; word += strspn(word, " ")) {
        const size_t letters = strcspn(word, " ");
        if (letters == length && strncmp(word, name, length) == 0) return true;
        word += letters;
    }
    return false;
}
