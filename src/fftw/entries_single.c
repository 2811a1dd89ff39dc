#define X(name) fftwf_##name
#define LEGACY(name) sfftw_##name##_
#define REAL float
#define PRECISION WEFFT_F32
#include "entries.h"
