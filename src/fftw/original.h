/* The way to the real FFTW, whose names this layer hides. Nothing of it is linked in. */
#ifndef WEFFT_FFTW_ORIGINAL_H
#define WEFFT_FFTW_ORIGINAL_H

typedef void (*any_function)(void);

/* FFTW's own function of that name, or NULL. Serial FFTW is loaded if need be; FFTW-MPI never. */
any_function original_find(const char *name);

#define NAME_OF(function) #function

/* FFTW's own `function`, with its type. Each use looks it up once: serial plans pass through here
 * at every execution. */
#define ORIGINAL(function)                                    \
    __extension__({                                           \
        static _Atomic(any_function) found;                   \
        if (!found) found = original_find(NAME_OF(function)); \
        (__typeof__(function) *)(any_function)found;          \
    })

#endif
