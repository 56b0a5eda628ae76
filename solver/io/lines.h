/* lines.h - Walk a text whose lines end in LF, CRLF or CR, and word errors by line.  */
#pragma once
#include "matrix-market.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum
{
  LINE_BUFFER_SIZE = 1 << 20
};

/* From CURSOR to WHOLE the buffer holds whole lines, so a scanner needs no bound but the line's end.  */
struct lines
{
  const struct mtx_source *source;
  struct gcn_error *err;
  char *buffer; /* LINE_BUFFER_SIZE + 1 bytes.  */
  const char *cursor, *whole, *filled;
  int64_t number;
  bool exhausted, failed;
};

/* Always returns false.  The first error stands.  */
__attribute__ ((format (printf, 2, 3))) static inline bool
refuse (struct lines *in, const char *format, ...)
{
  if (in->failed)
    return false;
  in->failed = true;
  char *message = in->err->message;
  const int used = snprintf (message, sizeof in->err->message, "%.600s:%" PRId64 ": ", in->source->name, in->number);
  va_list args;
  va_start (args, format);
  vsnprintf (message + used, sizeof in->err->message - (size_t)used, format, args);
  va_end (args);
  return false;
}

static inline bool
is_line_end (char c)
{
  return c == '\n' || c == '\r';
}

static inline bool
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static inline const char *
skip_blanks (const char *text)
{
  while (is_blank (*text))
    text++;
  return text;
}

static inline const char *
find_line_end (const char *text)
{
  while (!is_line_end (*text))
    text++;
  return text;
}

static inline bool
refill (struct lines *in)
{
  if (in->exhausted)
    return false;
  size_t size = (size_t)(in->filled - in->whole);
  memmove (in->buffer, in->whole, size);
  while (size < LINE_BUFFER_SIZE && !in->exhausted)
    {
      const char *problem = NULL;
      const ptrdiff_t got = in->source->read (in->source->stream, in->buffer + size, LINE_BUFFER_SIZE - size, &problem);
      if (got < 0)
        return refuse (in, "cannot read further: %s", problem);
      size += (size_t)got;
      in->exhausted = got == 0;
    }
  if (in->exhausted && size > 0 && in->buffer[size - 1] != '\n')
    in->buffer[size++] = '\n';
  in->cursor = in->buffer;
  in->whole = in->filled = in->buffer + size;
  if (size > 0 && in->whole[-1] == '\r')
    in->whole--; /* Its LF may come with the next piece.  */
  while (in->whole > in->buffer && !is_line_end (in->whole[-1]))
    in->whole--;
  return in->whole > in->buffer || (size > 0 && refuse (in, "this line is over a megabyte long; is this a text file?"));
}

/* Leave the line that ends at END.  */
static inline void
finish_line (struct lines *in, const char *end)
{
  in->cursor = end + 1 + (end[0] == '\r' && end[1] == '\n');
  in->number++;
}

/* The first word of the next line that has one, or NULL at the end of the text or on failure.  */
static inline const char *
next_line (struct lines *in)
{
  while (in->cursor < in->whole || refill (in))
    {
      const char *text = skip_blanks (in->cursor);
      if (!is_line_end (*text))
        return text;
      finish_line (in, text);
    }
  return NULL;
}

struct quotation
{
  char text[168];
};

/* The word at TEXT, safe to print.  */
static inline struct quotation
quote (const char *text)
{
  struct quotation word = { "" };
  size_t used = 0;
  for (int i = 0; i < 40 && !is_blank (text[i]) && !is_line_end (text[i]); i++)
    used += (size_t)sprintf (word.text + used, text[i] > ' ' && text[i] <= '~' ? "%c" : "\\x%02x", text[i] & 0xff);
  return word;
}
