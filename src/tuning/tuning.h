/* The numbers that fit passes to a class of device. */
#ifndef WEFFT_TUNING_TUNING_H
#define WEFFT_TUNING_TUNING_H

#include "base/error.h"

struct tuning {
    int64_t vectors;     /* their bytes, if one work-item takes a tile, a line in each lane; or 0 */
    int64_t local_bytes; /* the most local memory that a work-group may take */
    int64_t max_items;   /* the most work-items in a work-group */
    int64_t tile_bytes;  /* the size that a tile should have */
    int64_t run_bytes;   /* neighbouring bytes that should be loaded or stored together */
    int64_t max_radix;
    int64_t elements;     /* that a work-item can hold at no cost */
    int64_t fuses;        /* 1: passes may be fused, as plan/pass/fuse.h says */
    int64_t copy_length;  /* of the lines of a transpose */
    int64_t slice_bytes;  /* a pass that feeds a staged exchange is cut into slices this large */
    int64_t mirror_bytes; /* of the two tiles that a square in place trades */
    int64_t room_bytes;   /* the most scratch that a plan in place should take */
    int64_t pair_bytes;   /* of the largest block that two passes share in cache; 0 for no pairs */
    int64_t lag_bytes; /* that the first of them does meanwhile, before the second takes a block */
    int64_t parts;     /* into which a rank splits its box, to overlap exchanges; 0: by the rates */
    int64_t wavefront; /* the work-items that a GPU runs in lockstep */
    int64_t wide;      /* 1: indices have 64 bits even where 32 would do */
};

enum { MOST_SPLIT_PARTS = 16, LEAST_LOCAL_BYTES = 8192 };

#define WIDEST_VECTOR INT64_C(64) /* in bytes */

/* For a GPU, or for a CPU with the widest vectors. */
struct tuning tuning_default(bool cpu, wefft_precision precision);

/* Applies settings such as "gpu,tile_bytes=16384". A class name brings in all of its values; "cpu"
 * keeps the width of the vectors, if there are any. */
wefft_status tuning_parse(const char *text, wefft_precision precision, struct tuning *tuning);

/* All that a device's tuning depends on. */
struct device_limits {
    bool cpu, has_pairs;
    int64_t local_bytes, max_items, wavefront, vector_bytes;
};

/* The values of the device's class and then those of WEFFT_TUNING, held within its limits. */
wefft_status tuning_for_device(const struct device_limits *limits, wefft_precision precision,
                               struct tuning *tuning);

/* Settings such as "tile_bytes=16384,elements=8"; empty for none. */
struct tuning_text {
    char text[384];
};

/* Applies settings that may have been made for another device, within the limits of this one. */
wefft_status tuning_adjust(const char *text, struct tuning *tuning);

/* The settings that turn one tuning into another of its class. */
struct tuning_text tuning_difference(const struct tuning *from, const struct tuning *to);

/* Each setting at the top of its range. */
struct tuning tuning_largest(void);

/* The settings that are worth measuring. */
size_t tuning_setting_count(void);

/* Doubles or halves one of those, within its range. A value above that in `useful` has the same
 * effect as that one, so the step starts from there. Returns false at the end of the range. */
bool tuning_step(size_t setting, bool up, const struct tuning *useful, struct tuning *tuning);

#endif
