/* Every later release must read the files of this one: tests/interfaces/wisdom-1.txt holds it to
 * that. */
#include "tuning/wisdom.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "problem/axes.h"

enum { FILE_VERSION = 1, LARGEST_FILE = 8 << 20 };
enum field { DEVICE, RANKS, PROBLEM, SETTINGS, CHECK, FIELDS };

static const char header[] = "wefft wisdom", footer[] = "end", no_settings[] = "default";
static const char byte_order_mark[] = "\xef\xbb\xbf", blanks[] = " \t";

static char *trim(char *text)
{
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length > 0 && strchr(blanks, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static bool is_control(int c)
{
    return (c < ' ' && c != '\t') || c == 0x7f;
}

/* The key holds what shapes the passes most. Scales, signs, callbacks and the caller's boxes do not
 * count, so that what `wefft tune` finds serves such plans too. */
struct problem_text wisdom_problem_text(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    struct problem_text words = spec_summary(spec);
    char *text = words.text;
    const size_t capacity = sizeof words.text;
    for (int axis = 0; axis < problem->ndim && axes_last(problem, WEFFT_AXIS_R2R) >= 0; axis++)
        text_append(text, capacity, axis ? " %d" : ", kinds %d", (int)problem->r2r[axis]);
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        if (problem->outer_batch[outer] > 1)
            text_append(text, capacity, ", outer batch %" PRId64, problem->outer_batch[outer]);
    if (problem->input_format || problem->output_format)
        text_append(text, capacity, ", formats %d %d", (int)problem->input_format,
                    (int)problem->output_format);
    return words;
}

struct wisdom_entry wisdom_key(const char *device, const struct spec *spec)
{
    struct wisdom_entry entry = {0};
    char name[128] = "";
    text_append(name, sizeof name, "%s", device);
    for (char *c = name; *c; c++)
        if (*c == '|' || *c == '#' || is_control((unsigned char)*c)) *c = ' ';
    text_append(entry.key, sizeof entry.key, "%s | %d | %s", *trim(name) ? trim(name) : "unnamed",
                spec->ranks, wisdom_problem_text(spec).text);
    return entry;
}

const struct wisdom_entry *wisdom_find(const struct wisdom *wisdom,
                                       const struct wisdom_entry *wanted)
{
    EACH (const struct wisdom_entry, entry, wisdom->entries)
        if (strcmp(entry->key, wanted->key) == 0) return entry;
    return NULL;
}

wefft_status wisdom_add_entry(struct wisdom *wisdom, const struct wisdom_entry *entry)
{
    const struct wisdom_entry *old = wisdom_find(wisdom, entry);
    if (!old && wisdom->entries.count == MOST_ENTRIES) old = wisdom->entries.at;
    if (old && wisdom->entries.at) {
        const size_t place = (size_t)(old - wisdom->entries.at);
        memmove(wisdom->entries.at + place, old + 1,
                (--wisdom->entries.count - place) * sizeof *old);
    }
    return APPEND(wisdom->entries, *entry);
}

struct check {
    char text[9];
};

/* 64-bit FNV-1a, which the file format fixes. */
static uint64_t fnv_1a(uint64_t hash, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static struct check check_of(const struct wisdom_entry *entry)
{
    struct check check;
    uint64_t hash = fnv_1a(UINT64_C(0xcbf29ce484222325), entry->key, strlen(entry->key) + 1);
    hash = fnv_1a(hash, entry->settings.text, strlen(entry->settings.text));
    snprintf(check.text, sizeof check.text, "%08" PRIx32, (uint32_t)(hash ^ hash >> 32));
    return check;
}

void wisdom_write(const struct wisdom *wisdom, FILE *stream)
{
    fprintf(stream, "%s %d\n# device | ranks | problem | settings | check\n", header, FILE_VERSION);
    EACH (const struct wisdom_entry, entry, wisdom->entries)
        fprintf(stream, "%s | %s | %s\n", entry->key,
                *entry->settings.text ? entry->settings.text : no_settings, check_of(entry).text);
    fprintf(stream, "%s\n", footer);
}

/* ---- Reading ---- */

struct reader {
    FILE *stream;
    long line, bytes;
    bool at_end;
    bool begun, open; /* whether there has been a header, and no footer since */
    char text[WISDOM_LINE + 1];
    struct wisdom found;
};

/* A line ends with LF, CRLF or CR. */
static wefft_status read_line(struct reader *reader)
{
    size_t length = 0;
    int c = 0;
    reader->line++;
    while ((c = getc(reader->stream)) != EOF) {
        if (++reader->bytes > LARGEST_FILE)
            return FAIL(WEFFT_INVALID, "the file is larger than %d MiB", LARGEST_FILE >> 20);
        if (c == '\n' || c == '\r') break;
        if (is_control(c))
            return FAIL(WEFFT_INVALID, "byte 0x%02x is not text; the file must be UTF-8", c);
        if (length == WISDOM_LINE)
            return FAIL(WEFFT_INVALID, "the line is longer than %d bytes", WISDOM_LINE);
        reader->text[length++] = (char)c;
    }
    if (c == '\r' && (c = getc(reader->stream)) != '\n') ungetc(c, reader->stream);
    reader->text[length] = '\0';
    reader->at_end = c == EOF;
    return ferror(reader->stream) ? FAIL(WEFFT_INVALID, "%s", strerror(errno)) : WEFFT_OK;
}

static wefft_status read_header(const char *text)
{
    int64_t version = 0;
    const bool ours = strncmp(text, header, strlen(header)) == 0;
    const char *rest = ours ? text + strlen(header) : NULL;
    if (rest) rest = text_read_count(rest + strspn(rest, blanks), &version);
    if (!rest || *rest || version < 1)
        return FAIL(WEFFT_INVALID, "expected \"%s %d\", but found \"%.40s\"", header, FILE_VERSION,
                    text);
    if (version > FILE_VERSION)
        return FAIL(WEFFT_UNSUPPORTED,
                    "version %" PRId64 " needs a newer wefft; this reads up to %d", version,
                    FILE_VERSION);
    return WEFFT_OK;
}

static wefft_status read_settings(const char *text, struct tuning_text *settings)
{
    struct tuning any = tuning_default(false, WEFFT_F64);
    if (strcmp(text, no_settings) == 0) return WEFFT_OK;
    if (strlen(text) >= sizeof settings->text)
        return FAIL(WEFFT_INVALID, "the settings are too long");
    text_append(settings->text, sizeof settings->text, "%s", text);
    return tuning_adjust(text, &any);
}

static wefft_status read_entry(char *text, struct wisdom_entry *entry)
{
    const char *field[FIELDS] = {0};
    int64_t ranks = 0;
    for (int i = 0; i < FIELDS && text; i++)
        field[i] = trim(strsep(&text, "|"));
    if (text || !field[SETTINGS] || !*field[DEVICE] || !*field[PROBLEM] || !*field[SETTINGS])
        return FAIL(WEFFT_INVALID, "expected \"device | ranks | problem | settings | check\"");
    const char *rest = text_read_count(field[RANKS], &ranks);
    if (!rest || *rest || ranks < 1)
        return FAIL(WEFFT_INVALID, "\"%.40s\" is not a number of ranks", field[RANKS]);
    if (snprintf(entry->key, sizeof entry->key, "%s | %" PRId64 " | %s", field[DEVICE], ranks,
                 field[PROBLEM]) >= (int)sizeof entry->key)
        return FAIL(WEFFT_INVALID, "the device and the problem are too long");
    TRY(read_settings(field[SETTINGS], &entry->settings));
    if (field[CHECK] && strcasecmp(field[CHECK], check_of(entry).text) != 0)
        return FAIL(WEFFT_INVALID, "the line does not match its check; if you changed it on "
                                   "purpose, remove the last \"|\" and the check");
    return WEFFT_OK;
}

/* A header may follow a footer, so that files can be joined. */
static wefft_status digest_line(struct reader *reader)
{
    const size_t mark = strlen(byte_order_mark);
    char *text = reader->text;
    text = trim(strncmp(text, byte_order_mark, mark) == 0 ? text + mark : text);
    if (!*text || *text == '#') return WEFFT_OK;
    if (!reader->open) {
        reader->begun = reader->open = true;
        return read_header(text);
    }
    reader->open = strcmp(text, footer) != 0;
    if (!reader->open) return WEFFT_OK;

    struct wisdom_entry entry = {0};
    TRY(read_entry(text, &entry));
    if (reader->found.entries.count == MOST_ENTRIES && !wisdom_find(&reader->found, &entry))
        return FAIL(WEFFT_INVALID, "the file has more than %d entries", MOST_ENTRIES);
    return wisdom_add_entry(&reader->found, &entry);
}

static wefft_status read_all(struct reader *reader)
{
    while (!reader->at_end) {
        TRY(read_line(reader));
        TRY(digest_line(reader));
    }
    if (!reader->begun) return FAIL(WEFFT_INVALID, "the file ends before \"%s\"", header);
    if (reader->open) return FAIL(WEFFT_INVALID, "the file is cut short: it has no \"%s\"", footer);
    return WEFFT_OK;
}

wefft_status wisdom_read(struct wisdom *wisdom, FILE *stream, const char *name)
{
    struct reader reader = {.stream = stream};
    struct wisdom joined = {0};
    wefft_status status = read_all(&reader);
    if (status != WEFFT_OK) error_set("%s, line %ld: %s", name, reader.line, error_text());
    EACH (const struct wisdom_entry, entry, wisdom->entries)
        THEN(status, APPEND(joined.entries, *entry));
    EACH (const struct wisdom_entry, entry, reader.found.entries)
        THEN(status, wisdom_add_entry(&joined, entry));
    free(reader.found.entries.at);
    free((status == WEFFT_OK ? wisdom : &joined)->entries.at);
    if (status == WEFFT_OK) *wisdom = joined;
    return status;
}
