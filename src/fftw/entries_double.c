#define X(name) fftw_##name
#define LEGACY(name) dfftw_##name##_
#define REAL double
#define PRECISION WEFFT_F64
#include "entries.h"
