/* For nvrtc_test.sh: builds a kernel with the library's own use of NVRTC, which needs no GPU.
 *   nvrtc_build CAPABILITY SOURCE OPTIONS >IMAGE */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/cuda/nvrtc.h"

int main(int argc, char **argv)
{
    enum { NEWEST_DRIVER = 99 };
    struct nvrtc nvrtc = {0};
    struct binary image = {0};
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = argc == 4 ? fopen(argv[2], "r") : NULL;
    if (!file) return EXIT_FAILURE;
    wefft_status status =
        getdelim(&text, &capacity, '\0', file) < 0 ? FAIL(WEFFT_INVALID, "no source") : WEFFT_OK;
    const struct source source = {{text}, argv[3], NULL, .gpu_pass = false};
    THEN(status, nvrtc_open(NEWEST_DRIVER, (int)strtol(argv[1], NULL, 10), &nvrtc));
    THEN(status, nvrtc_compile(&nvrtc, &source, &image));
    if (status == WEFFT_OK)
        fwrite(image.bytes, 1, image.size, stdout);
    else
        fprintf(stderr, "%s\n", error_text());
    fclose(file);
    free(text);
    free(image.bytes);
    return status != WEFFT_OK;
}
