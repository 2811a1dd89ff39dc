#include "problem/buffer_use.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"

/* ---- Tokens ---- */

/* A word, a literal in quotes, or any other single character. It is empty at the end of the text.
 */
struct token {
    const char *start, *end;
};

static size_t word_length(const char *text)
{
    return strspn(text, "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static bool is(struct token token, const char *text)
{
    const size_t length = (size_t)(token.end - token.start);
    return strlen(text) == length && memcmp(token.start, text, length) == 0;
}

static bool are_equal(struct token a, struct token b)
{
    return a.end - a.start == b.end - b.start &&
           memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0;
}

/* Skips spaces, comments and line continuations, but not the end of a line. */
static const char *skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\f\v");
        if (strncmp(text, "//", 2) == 0) return text + strcspn(text, "\n");
        const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        const char *newline = *text == '\\' ? text + 1 + strspn(text + 1, " \t\r") : "";
        if (!end && *newline != '\n') return text;
        text = end ? end + 2 : newline + 1;
    }
}

static struct token token_at(const char *text)
{
    const char *start = skip_blanks(text), *end = start + word_length(start);
    if (end > start || !*start) return (struct token){start, end};
    end++;
    if (*start != '"' && *start != '\'') return (struct token){start, end};
    while (*end && *end != *start && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return (struct token){start, end + (*end == *start)};
}

/* Moves `*text` past this token if it comes next, on this line or a later one. */
static bool take(const char **text, const char *wanted)
{
    struct token token = token_at(*text);
    while (is(token, "\n"))
        token = token_at(token.end);
    if (is(token, wanted)) *text = token.end;
    return is(token, wanted);
}

/* ---- Functions and macros ---- */

struct definition {
    struct token name;
    const char *body, *end;
    bool visited;
};

typedef LIST(struct definition) definition_list;

/* What follows the token that closes the bracket just before `text`. */
static const char *skip_brackets(const char *text, const char *open, const char *close)
{
    for (int64_t depth = 1; depth > 0 && *text;) {
        const struct token token = token_at(text);
        depth += is(token, open) - is(token, close);
        text = token.end;
    }
    return text;
}

static const char *skip_line(const char *text)
{
    struct token token = token_at(text);
    while (*token.start && !is(token, "\n"))
        token = token_at(token.end);
    return token.end;
}

/* A function is a name, its parameters and a block. Other blocks, such as those of structs and
 * namespaces, are searched for functions. */
static wefft_status list_definitions(const char *text, definition_list *definitions)
{
    struct token previous = {text, text};
    while (*text) {
        const struct token token = token_at(text);
        struct definition found = {.name = previous};
        text = token.end;
        if (is(token, "#")) {
            if (take(&text, "define")) found = (struct definition){token_at(text), .body = text};
            text = skip_line(text);
        } else if (is(token, "(")) {
            text = skip_brackets(text, "(", ")");
            while (take(&text, "const") || take(&text, "noexcept"))
                continue;
            if (take(&text, "{")) {
                found.body = text;
                text = skip_brackets(text, "{", "}");
            }
        }
        found.end = text;
        if (found.body) TRY(APPEND(*definitions, found));
        if (!is(token, "\n")) previous = token;
    }
    return WEFFT_OK;
}

/* ---- Uses ---- */

/* `text` follows the word "buffers". */
static unsigned buffers_indexed(const char *text)
{
    for (char digit[2] = "0"; *digit < '0' + WEFFT_MAX_BUFFERS; ++*digit) {
        const char *rest = text;
        if (take(&rest, "[") && take(&rest, digit) && take(&rest, "]")) return 1U << (*digit - '0');
    }
    return (1U << WEFFT_MAX_BUFFERS) - 1;
}

/* Follows the calls, and visits each definition once. */
static unsigned buffers_used_by(struct token name, const definition_list *definitions)
{
    unsigned buffers = 0;
    EACH (struct definition, definition, *definitions) {
        if (definition->visited || !are_equal(definition->name, name)) continue;
        definition->visited = true;
        for (const char *text = definition->body; text < definition->end;) {
            const struct token token = token_at(text);
            text = token.end;
            if (is(token, "-") && take(&text, ">") && take(&text, "buffers"))
                buffers |= buffers_indexed(text);
            else if (word_length(token.start) > 0)
                buffers |= buffers_used_by(token, definitions);
        }
    }
    return buffers;
}

wefft_status buffer_use_add(const char *source, const char *function, unsigned *buffers)
{
    definition_list definitions = {0};
    const wefft_status status = list_definitions(source, &definitions);
    *buffers |= buffers_used_by(token_at(function), &definitions);
    free(definitions.at);
    return status;
}
