/* The radices that have a butterfly, each after those that it is built from. Both the C compiler
 * and the kernels' compiler read this file.
 *
 * X(radix, on_cpu, method, a, b, points): butterfly.cl has the methods. A product is made of
 * transforms of length a and b, and takes its roots from a table of `points`. The CPU's kernel
 * lacks the radix if on_cpu is 0, unrolls it if that is 1, and loops over it if that is 2. */
#ifndef WEFFT_KERNELS_ABI_RADICES_H
#define WEFFT_KERNELS_ABI_RADICES_H

/* clang-format off */
#define RADICES(X)                 \
    X(2,  1, WRITTEN_OUT, 0, 0, 0) \
    X(3,  1, ODD_PRIME, 0, 0, 0)   \
    X(4,  1, WRITTEN_OUT, 0, 0, 0) \
    X(5,  1, ODD_PRIME, 0, 0, 0)   \
    X(6,  0, COPRIME, 2, 3, 0)     \
    X(7,  1, ODD_PRIME, 0, 0, 0)   \
    X(8,  1, PRODUCT, 2, 4, 32)    \
    X(9,  0, PRODUCT, 3, 3, 9)     \
    X(10, 0, COPRIME, 2, 5, 0)     \
    X(11, 1, ODD_PRIME, 0, 0, 0)   \
    X(12, 0, COPRIME, 4, 3, 0)     \
    X(13, 1, ODD_PRIME, 0, 0, 0)   \
    X(14, 0, COPRIME, 2, 7, 0)     \
    X(15, 0, COPRIME, 3, 5, 0)     \
    X(16, 1, PRODUCT, 4, 4, 32)    \
    X(17, 2, ODD_PRIME, 0, 0, 0)   \
    X(19, 2, ODD_PRIME, 0, 0, 0)   \
    X(20, 0, COPRIME, 4, 5, 0)     \
    X(23, 2, ODD_PRIME, 0, 0, 0)   \
    X(25, 0, PRODUCT, 5, 5, 25)    \
    X(29, 2, ODD_PRIME, 0, 0, 0)   \
    X(31, 2, ODD_PRIME, 0, 0, 0)   \
    X(32, 0, PRODUCT, 4, 8, 32)
/* clang-format on */

#endif
