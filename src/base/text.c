#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/integer.h"

void text_append(char *text, size_t capacity, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

const char *text_read_count(const char *text, int64_t *count)
{
    const size_t digits = strspn(text, "0123456789");
    errno = 0;
    const int64_t value = strtoll(text, NULL, 10);
    if (digits == 0 || errno == ERANGE) return NULL;
    *count = value;
    return text + digits;
}

const char *text_from_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

wefft_status text_read_switch(const char *name, int *value)
{
    const char *text = text_from_environment(name);
    if (!text) return WEFFT_OK;
    *value = strcmp(text, "1") == 0;
    if (*value || strcmp(text, "0") == 0) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s is \"%s\"; it takes 0 or 1", name, text);
}

wefft_status text_read_size(const char *name, int64_t least, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    const char *text = text_from_environment(name);
    if (!text) return WEFFT_OK;
    int64_t count = 0;
    const char *unit = text_read_count(text, &count);
    if (unit) {
        unit += strspn(unit, " ");
        const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
        const char *rest = prefix ? unit + 1 : unit;
        *bytes = saturating_mul(count, INT64_C(1) << (prefix ? 10 * (prefix - prefixes + 1) : 0));
        if (*bytes >= least && (!*rest || !strcasecmp(rest, prefix && rest[1] ? "iB" : "B")))
            return WEFFT_OK;
    }
    return FAIL(WEFFT_INVALID, "%s is \"%s\"; it takes a size from %s on, such as 61440, 60K or 4M",
                name, text, text_of_size(least).text);
}

struct size_text text_of_size(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit < 6; unit++)
        amount /= 1024;
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", amount, units[unit]);
    return size;
}

/* Every pass of a plan hashes its kernel's whole source, so this takes a word at a time. Each word
 * is mixed by itself first, so that changes in neighbouring words are unlikely to cancel. */
static uint64_t hash_word(uint64_t hash, uint64_t word)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    word *= odd;
    word = (word ^ word >> 32) * odd;
    hash = (hash ^ word ^ word >> 32) * odd;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const char *next = bytes;
    uint64_t word = 0, rest = 0;
    hash = hash_word(hash, size);
    for (; size >= sizeof word; next += sizeof word, size -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_word(hash, word);
    }
    if (size > 0) memcpy(&rest, next, size);
    return hash_word(hash, rest);
}
