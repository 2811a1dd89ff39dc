#include "tuning/tuning.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

/* clang-format off */
#define IN_PLACE(mirror) (mirror) * KIB, INT64_MAX /* mirror_bytes, room_bytes */
static const struct tuning gpu_tunings[] = {
    /*             vectors  local      items  tile       run  radix  elements  fuses  copy  slice               pair     lag      parts  wavefront */
    [WEFFT_F64] = {0,       200 * KIB, 1024,  32 * KIB,  128, 32,    16,       1,     64,   16 * MIB, IN_PLACE(64), 9 * MIB, 7 * MIB, 0,     32, 0},
    [WEFFT_F32] = {0,       200 * KIB, 1024,  32 * KIB,  128, 32,    16,       1,     64,   16 * MIB, IN_PLACE(64), 9 * MIB, 7 * MIB, 0,     32, 0},
};
/* With AVX2's 16 registers, a butterfly of 16 spills, and smaller ones are faster. */
static const struct tuning
    cpu256 =      {32,      2 * MIB,   1,     256 * KIB, 256, 13,    16,       0,     64,   4 * MIB,  IN_PLACE(32), 0,       7 * MIB, 0,     32, 0},
    cpu512 =      {64,      2 * MIB,   1,     256 * KIB, 256, 16,    16,       0,     64,   4 * MIB,  IN_PLACE(32), 0,       7 * MIB, 0,     32, 0};
/* clang-format on */

#define SETTING(name, least, most)                        \
    {                                                     \
#name, offsetof(struct tuning, name), least, most \
    }
static const struct setting {
    const char *name;
    size_t offset;
    int64_t least, most;
} settings[] = {
    SETTING(local_bytes, LEAST_LOCAL_BYTES, 64 * MIB),
    SETTING(max_items, 1, 1024),
    SETTING(tile_bytes, KIB, 64 * MIB),
    SETTING(run_bytes, 16, 4 * KIB),
    SETTING(max_radix, 13, 32),
    SETTING(elements, 1, 32),
    SETTING(fuses, 0, 1),
    SETTING(copy_length, 8, 256),
    SETTING(slice_bytes, 1, INT64_MAX),
    SETTING(mirror_bytes, KIB, 128 * KIB),
    SETTING(room_bytes, 1, INT64_MAX),
    SETTING(pair_bytes, 0, 1024 * MIB),
    SETTING(lag_bytes, 1, 1024 * MIB),
    SETTING(parts, 0, MOST_SPLIT_PARTS),
    SETTING(wavefront, 32, 64),
    SETTING(wide, 0, 1),
};

enum { UNMEASURED = 2 }; /* the last settings: one describes the device, and one is for tests */

static struct tuning tuning_for_cpu(int64_t register_bytes)
{
    return register_bytes < WIDEST_VECTOR ? cpu256 : cpu512;
}

struct tuning tuning_default(bool cpu, wefft_precision precision)
{
    return cpu ? cpu512 : gpu_tunings[precision];
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static wefft_status apply_setting(const char *text, size_t length, struct tuning *tuning)
{
    const size_t name_length = strcspn(text, "=,");
    for (const struct setting *s = settings; s < settings + COUNT_OF(settings); s++) {
        if (!is_word(text, name_length, s->name)) continue;
        int64_t value = 0;
        if (name_length == length ||
            text_read_count(text + name_length + 1, &value) != text + length || value < s->least ||
            value > s->most)
            return FAIL(WEFFT_INVALID, "\"%.*s\": %s takes a number from %" PRId64 " to %" PRId64,
                        (int)length, text, s->name, s->least, s->most);
        memcpy((char *)tuning + s->offset, &value, sizeof value);
        return WEFFT_OK;
    }
    return FAIL(WEFFT_INVALID, "\"%.*s\" is not a tuning setting", (int)length, text);
}

wefft_status tuning_parse(const char *text, wefft_precision precision, struct tuning *tuning)
{
    while (*text) {
        const size_t length = strcspn(text, ",");
        if (is_word(text, length, "gpu"))
            *tuning = gpu_tunings[precision];
        else if (is_word(text, length, "cpu"))
            *tuning = tuning_for_cpu(tuning->vectors ? tuning->vectors : WIDEST_VECTOR);
        else if (is_word(text, length, "cpu256"))
            *tuning = cpu256;
        else if (is_word(text, length, "cpu512"))
            *tuning = cpu512;
        else
            TRY(apply_setting(text, length, tuning));
        text += length + (text[length] == ',');
    }
    return WEFFT_OK;
}

static void hold_within(const struct device_limits *limits, struct tuning *tuning)
{
    tuning->local_bytes = min64(tuning->local_bytes, limits->local_bytes);
    tuning->max_items = min64(tuning->max_items, limits->max_items);
    if (!limits->has_pairs) tuning->pair_bytes = 0;
}

wefft_status tuning_for_device(const struct device_limits *limits, wefft_precision precision,
                               struct tuning *tuning)
{
    const char *text = text_from_environment("WEFFT_TUNING");
    *tuning = limits->cpu ? tuning_for_cpu(limits->vector_bytes) : gpu_tunings[precision];
    tuning->wavefront = max64(tuning->wavefront, limits->wavefront);
    if (text && tuning_parse(text, precision, tuning) != WEFFT_OK)
        return FAIL(WEFFT_INVALID, "WEFFT_TUNING: %s", error_text());
    hold_within(limits, tuning);
    return WEFFT_OK;
}

wefft_status tuning_adjust(const char *text, struct tuning *tuning)
{
    const struct device_limits limits = {.has_pairs = tuning->pair_bytes > 0,
                                         .local_bytes = tuning->local_bytes,
                                         .max_items = tuning->max_items};
    while (*text) {
        const size_t length = strcspn(text, ",");
        TRY(apply_setting(text, length, tuning));
        text += length + (text[length] == ',');
    }
    hold_within(&limits, tuning);
    return WEFFT_OK;
}

static int64_t value_of(const struct setting *setting, const struct tuning *tuning)
{
    int64_t value = 0;
    memcpy(&value, (const char *)tuning + setting->offset, sizeof value);
    return value;
}

struct tuning_text tuning_difference(const struct tuning *from, const struct tuning *to)
{
    struct tuning_text difference = {""};
    for (const struct setting *s = settings; s < settings + COUNT_OF(settings); s++)
        if (value_of(s, from) != value_of(s, to))
            text_append(difference.text, sizeof difference.text, "%s%s=%" PRId64,
                        *difference.text ? "," : "", s->name, value_of(s, to));
    return difference;
}

struct tuning tuning_largest(void)
{
    struct tuning tuning = {0};
    for (const struct setting *s = settings; s < settings + COUNT_OF(settings); s++)
        memcpy((char *)&tuning + s->offset, &s->most, sizeof s->most);
    return tuning;
}

size_t tuning_setting_count(void)
{
    return COUNT_OF(settings) - UNMEASURED;
}

bool tuning_step(size_t setting, bool up, const struct tuning *useful, struct tuning *tuning)
{
    const struct setting *s = &settings[setting];
    const int64_t old = min64(value_of(s, tuning), value_of(s, useful));
    const int64_t wanted = up ? max64(1, saturating_mul(old, 2)) : old / 2;
    const int64_t value = max64(s->least, min64(s->most, wanted));
    memcpy((char *)tuning + s->offset, &value, sizeof value);
    return value != old;
}
