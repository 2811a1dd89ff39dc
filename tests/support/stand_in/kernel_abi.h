/* What the stand-in's driver and its modules share. Both C and C++ read this. */
#ifndef STAND_IN_KERNEL_ABI_H
#define STAND_IN_KERNEL_ABI_H

struct stand_in_thread {
    unsigned number, block, threads;
    void (*synchronize)(void);
    void (*trap)(void);
};

struct stand_in_kernel {
    void (*call)(unsigned char *parameters, const unsigned *offsets);
    unsigned sizes[64], offsets[64]; /* of the parameters, up to a size of 0 */
};

#endif
