#include "records.h"

#include <stdlib.h>
#include <string.h>

const char *const outcome_names[] = {"timed", "substituted", "declined", "failed", "wrong"};

size_t records_find(const struct records *records, const struct record *like, const char *contender)
{
    size_t i = 0;
    for (const struct record *at = records->at; i < records->count; i++, at++)
        if (strcmp(at->group, like->group) == 0 && strcmp(at->name, like->name) == 0 &&
            (!contender || strcmp(at->contender, contender) == 0))
            break;
    return i;
}

bool records_add(struct records *records, const struct record *record)
{
    const size_t place = records_find(records, record, record->contender);
    if (place == MOST_RECORDS) return false;
    records->at[place] = *record;
    records->count += place == records->count;
    return true;
}

void record_write(const struct record *record, FILE *stream)
{
    fprintf(stream, "%s\t%s\t%s\t%s\t%s\t%.6g\t%.6g\t%.6g\t%.2g\t%.*s\n", record->group,
            record->name, record->contender, record->machine, outcome_names[record->outcome],
            record->median, record->least, record->most, record->error,
            (int)strcspn(record->note, "\n"), record->note);
    fflush(stream);
}

static bool read_record(char *line, struct record *record)
{
    char *const labels[] = {record->group, record->name, record->contender, record->machine};
    double *const numbers[] = {&record->median, &record->least, &record->most, &record->error};
    for (size_t i = 0; i < sizeof labels / sizeof *labels && line; i++)
        snprintf(labels[i], LABEL_SIZE, "%s", strsep(&line, "\t"));
    const char *outcome = line ? strsep(&line, "\t") : "";
    while (strcmp(outcome, outcome_names[record->outcome]) != 0)
        if (++record->outcome == OUTCOMES) return false;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers && line; i++) {
        char *rest = NULL;
        *numbers[i] = strtod(strsep(&line, "\t"), &rest);
        if (*rest) return false;
    }
    if (!line) return false;
    snprintf(record->note, NOTE_SIZE, "%s", strsep(&line, "\r\n"));
    return true;
}

bool records_read(struct records *records, FILE *stream)
{
    char line[2 * sizeof(struct record)];
    while (fgets(line, sizeof line, stream)) {
        struct record record = {0};
        if (!read_record(line, &record) || !records_add(records, &record)) return false;
    }
    return !ferror(stream);
}
