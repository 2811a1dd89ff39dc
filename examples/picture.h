/* A picture of a distributed field, if configure found libpng. */
#ifndef PICTURE_H
#define PICTURE_H

#include "example.h"

#ifdef HAVE_PNG
#include <png.h>

/* Shades run from blue through white to red. */
static inline void write_png(const char *path, const uint8_t *shades, int64_t n)
{
    static const double ends[2][3] = {{.05, .25, .55}, {.65, .05, .10}};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)n,
                       .height = (png_uint_32)n,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = 256};
    uint8_t colours[256][3];
    for (int shade = 0; shade < 256; shade++)
        for (int c = 0; c < 3; c++)
            colours[shade][c] = (uint8_t)(255 * pow(ends[shade / 128][c], fabs(shade / 127.5 - 1)));
    if (!png_image_write_to_file(&image, path, 0, shades, 0, colours)) stop(image.message);
    printf("wrote %s\n", path);
}
#else
static inline void write_png(const char *path, const uint8_t *shades, int64_t n)
{
    (void)shades, (void)n;
    printf("no libpng, so %s is not written\n", path);
}
#endif

/* Collective. Each rank has a square of n x n doubles, with zeros where another has the values. */
static inline void save_picture(const char *path, cl_command_queue queue, cl_mem square, int64_t n)
{
    const double peak = largest(queue, square, n * n);
    double *values = download(queue, square, n * n);
    uint8_t *shades = calloc((size_t)n, (size_t)n);
    if (!shades) stop("out of memory");
    MPI_Allreduce(MPI_IN_PLACE, values, (int)(n * n), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int64_t i = 0; i < n * n; i++)
        shades[i] = (uint8_t)(128 + 128 * tanh(peak > 0 ? 3 * values[i] / peak : 0));
    if (is_first_rank()) write_png(path, shades, n);
    free(values);
    free(shades);
}

#endif
