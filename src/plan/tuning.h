/* The numbers that fit passes to a class of device. */
#ifndef WEFFT_PLAN_TUNING_H
#define WEFFT_PLAN_TUNING_H

#include "base/error.h"

struct tuning {
    int64_t vectors;     /* 1: one work-item takes a tile, a line in each vector lane */
    int64_t local_bytes; /* the most local memory that a work-group may take */
    int64_t max_items;   /* the most work-items in a work-group */
    int64_t tile_bytes;  /* the size that a tile should have */
    int64_t run_bytes;   /* neighbouring bytes that should be loaded or stored together */
    int64_t max_radix;
    int64_t elements;    /* that a work-item should hold */
    int64_t copy_length; /* of the lines of a transpose */
    int64_t slice_bytes; /* a pass that feeds a staged exchange is cut into slices this large */
};

enum { VECTOR_BYTES = 64 };

struct tuning tuning_default(bool cpu, wefft_precision precision);

/* Applies settings such as "gpu,tile_bytes=16384". A class name brings in all of its values. */
wefft_status tuning_parse(const char *text, wefft_precision precision, struct tuning *tuning);

#endif
