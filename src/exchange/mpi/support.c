#include "exchange/mpi/support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/symbols.h"
#include "base/text.h"
#include "exchange/communicator.h"

/* ---- MPI ---- */

/* Open MPI has the first, and MPICH and Cray's MPI the second. The MPI that a program runs with
 * need not be the one that wefft was built with. */
/* NOLINTBEGIN(readability-redundant-declaration) */
__attribute__((weak)) int MPIX_Query_cuda_support(void);
__attribute__((weak)) int MPIX_GPU_query_support(int gpu_type, int *is_supported);
/* NOLINTEND(readability-redundant-declaration) */

static bool mpi_supports_cuda(void)
{
    enum { CUDA = 0 };
    int supported = 0;
    if (MPIX_GPU_query_support)
        return MPIX_GPU_query_support(CUDA, &supported) == MPI_SUCCESS && supported;
    return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
}

/* Such as 40107 for "4.1.7". "4.1.7a1" and "4.1.7rc1" come before that, and count as 40106. */
static long version_number(const char *text)
{
    long number = 0;
    for (int part = 0; part < 3; part++) {
        char *rest = NULL;
        number = 100 * number + strtol(text, &rest, 10);
        text = rest + (*rest == '.');
    }
    return number - (*text == 'a' || *text == 'b' || *text == 'r');
}

/* ---- UCX ---- */

static bool is_listed(const char *list, const char *name)
{
    for (const char *word = list; *word; word += *word == ',') {
        const size_t length = strcspn(word, ",");
        if (length == strlen(name) && strncmp(word, name, length) == 0) return true;
        word += length;
    }
    return false;
}

/* Open MPI and UCX select by a variable that lists what to take, or after a ^ what to leave out.
 * `names` all stand for the same component, and end with NULL. */
static bool is_selected(const char *variable, const char *const *names)
{
    const char *list = text_from_environment(variable);
    if (!list) return true;
    const bool excludes = *list == '^';
    while (*names && !is_listed(list + excludes, *names))
        names++;
    return (*names != NULL) != excludes;
}

/* A handle to close; or NULL if the process has not loaded the library. */
static void *loaded(const char *library)
{
    return dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
}

/* Such as 118 for 1.18; or 0 if MPI does not run on UCX. */
static unsigned ucx_version(void)
{
    void (*get_version)(unsigned *, unsigned *, unsigned *) = NULL;
    unsigned major = 0, minor = 0, release = 0;
    if (!is_selected("OMPI_MCA_pml", (const char *[]){"ucx", NULL})) return 0;
    void *library = loaded("libucp.so.0");
    if (!library) return 0;
    if (symbol_bind(&get_version, dlsym(library, "ucp_get_version")))
        get_version(&major, &minor, &release);
    dlclose(library);
    return 100 * major + minor;
}

static bool is_loaded(const char *library)
{
    void *handle = loaded(library);
    if (handle) dlclose(handle);
    return handle != NULL;
}

/* MPI's own answer only says how it was built, and never asks UCX, which goes on without any module
 * that fails to load. Without the hooks in libucm_cuda, it takes a GPU's memory for the host's. */
static wefft_status check_ucx_has_cuda(void)
{
    if (!is_loaded("libuct_cuda.so.0"))
        return FAIL(WEFFT_UNSUPPORTED, "MPI runs on a UCX that has no module for CUDA");
    if (!is_loaded("libucm_cuda.so.0"))
        return FAIL(WEFFT_UNSUPPORTED,
                    "UCX has not loaded libucm_cuda; its libcudart may be missing");
    if (is_selected("UCX_TLS", (const char *[]){"all", "cuda", "cuda_copy", NULL})) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED, "UCX_TLS leaves out cuda_copy");
}

/* ---- Both ---- */

wefft_status support_check_cuda(void)
{
    if (!mpi_supports_cuda())
        return FAIL(WEFFT_UNSUPPORTED, "MPI does not report support for CUDA");
    return ucx_version() > 0 ? check_ucx_has_cuda() : WEFFT_OK;
}

/* An older UCX takes a mapping for host memory, and libfabric's provider for EFA refuses it. */
wefft_status support_check_mappings(bool off_node)
{
    static const char open_mpi[] = "Open MPI v";
    char name[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    TRY_MPI(MPI_Get_library_version(name, &length));
    const bool is_open_mpi = strncmp(name, open_mpi, strlen(open_mpi)) == 0;
    const long version = is_open_mpi ? version_number(name + strlen(open_mpi)) : 0;
    if (is_open_mpi && version < (version < 49999 ? 40107 : 50006))
        return FAIL(WEFFT_UNSUPPORTED,
                    "Open MPI knows OpenCL's mapped device memory only from 4.1.7 and 5.0.6 on");
    if (!is_open_mpi && !off_node)
        return FAIL(WEFFT_UNSUPPORTED,
                    "only Open MPI is known to pass OpenCL's mapped device memory within a node");
    if (ucx_version() < 118)
        return FAIL(WEFFT_UNSUPPORTED,
                    "only UCX, from 1.18 on, is known to carry OpenCL's mapped device memory");
    return WEFFT_OK;
}
