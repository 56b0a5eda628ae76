#include "matrix-market.h"

#include "decimal.h"
#include "lines.h"
#include "triplets.h"

#include <errno.h>
#include <strings.h>

/* The banner's four words.  Each enumeration follows its row of banner_words.  */
struct header
{
  enum
  {
    MATRIX,
    VECTOR
  } object;
  enum
  {
    COORDINATE,
    ARRAY
  } format;
  enum
  {
    REAL,
    DOUBLE,
    INTEGER,
    PATTERN,
    COMPLEX
  } field;
  enum
  {
    GENERAL,
    SYMMETRIC,
    SKEW,
    HERMITIAN
  } symmetry;
  bool has_banner;
  int64_t entries;
};

static const struct
{
  const char *what, *choices[6], *advice;
} banner_words[] = {
  { "object", { "matrix", "vector" }, "matrix or vector" },
  { "format", { "coordinate", "array" }, "coordinate or array" },
  { "field", { "real", "double", "integer", "pattern", "complex" }, "real, integer or pattern" },
  { "symmetry", { "general", "symmetric", "skew-symmetric", "hermitian" }, "general, symmetric or skew-symmetric" },
};

#define SAMPLE_BANNER "'%%%%MatrixMarket matrix coordinate real general'"

static inline bool
ends_word (char c)
{
  return is_blank (c) || is_line_end (c);
}

/* If WORD, in any case, stands at *TEXT, move to the next one.  */
static bool
take_word (const char **text, const char *word)
{
  const size_t length = strlen (word);
  if (strncasecmp (*text, word, length) != 0 || !ends_word ((*text)[length]))
    return false;
  *text = skip_blanks (*text + length);
  return true;
}

static inline bool
end_line (struct lines *in, const char *text, const char *expected)
{
  if (!is_line_end (*text) && *text != '%')
    return refuse (in, "unexpected '%s' after %s", quote (text).text, expected);
  finish_line (in, find_line_end (text));
  return true;
}

static bool
read_banner (struct lines *in, const char *text, struct header *header)
{
  if (!take_word (&text, "%%MatrixMarket") && !take_word (&text, "%MatrixMarket"))
    return refuse (in, "the file starts with '%s', not with a banner such as " SAMPLE_BANNER, quote (text).text);
  unsigned chosen[4] = { 0 };
  for (int i = 0; i < 4; i++)
    {
      if (is_line_end (*text))
        return refuse (in, "the banner lacks its %s: %s", banner_words[i].what, banner_words[i].advice);
      while (!take_word (&text, banner_words[i].choices[chosen[i]]))
        if (!banner_words[i].choices[++chosen[i]])
          return refuse (in, "unknown %s '%s' in the banner; use %s", banner_words[i].what, quote (text).text,
                         banner_words[i].advice);
    }
  *header = (struct header){ chosen[0], chosen[1], chosen[2], chosen[3], .has_banner = true };
  if (header->field == COMPLEX)
    return refuse (in, "the values are complex, and only real systems are supported");
  if (header->object == VECTOR && header->symmetry != GENERAL)
    return refuse (in, "a vector has no symmetry; use general");
  if (header->format == ARRAY && header->field == PATTERN)
    return refuse (in, "an array cannot be a pattern; use coordinate");
  return end_line (in, text, "the banner");
}

/* Skip the comment at TEXT, noting a block size in the styles of SuiteSparse, DUNE and AmgX.  */
static void
read_comment (struct lines *in, const char *text, struct sparse *matrix)
{
  static const char *const styles[] = { "%% block size: %2d", "%% ISTL_STRUCT blocked %2d", "%%%%NVAMG %2d" };
  const char *end = find_line_end (text);
  char comment[80];
  snprintf (comment, sizeof comment, "%.*s", (int)(end - text), text);
  for (size_t i = 0; i < sizeof styles / sizeof *styles; i++)
    if (sscanf (comment, styles[i], &matrix->block_size_hint) == 1)
      break;
  finish_line (in, end);
}

static const char *
next_data_line (struct lines *in, struct sparse *matrix)
{
  const char *text;
  while ((text = next_line (in)) && *text == '%')
    read_comment (in, text, matrix);
  return text;
}

static bool
refuse_integer (struct lines *in, const char *text, const char *what, int64_t min, int64_t max)
{
  if (is_line_end (*text))
    return refuse (in, "the line ends before its %s; is the file truncated?", what);
  return refuse (in, "the %s is '%s', but must be a whole number from %" PRId64 " to %" PRId64, what, quote (text).text,
                 min, max);
}

static inline bool
read_integer (struct lines *in, const char **text, const char *what, int64_t min, int64_t max, int64_t *value)
{
  uint64_t number = 0;
  const char *first = *text + (**text == '+');
  const char *end = scan_digits (first, &number);
  const bool has_digits = end > first && end - first <= EXACT_DIGITS;
  /* Programs that hold triplets in one floating-point array write indices as 1.0 or 1.0e+00.  */
  double real;
  const char *real_end;
  if (!ends_word (*end) && (real_end = scan_decimal (first, &real)) && real >= 0 && real < 0x1p53
      && real == (double)(number = (uint64_t)real))
    end = real_end;
  if (!has_digits || !ends_word (*end) || number < (uint64_t)min || number > (uint64_t)max)
    return refuse_integer (in, *text, what, min, max);
  *value = (int64_t)number;
  *text = skip_blanks (end);
  return true;
}

static inline bool
read_value (struct lines *in, const char **text, double *value)
{
  const char *end = scan_decimal (*text, value);
  if (end && ends_word (*end) && __builtin_isfinite (*value))
    {
      *text = skip_blanks (end);
      return true;
    }
  if (is_line_end (**text))
    return refuse (in, "the line ends before its value; is the file truncated?");
  return refuse (in, "the value '%s' is not a finite number such as -1.5e-3", quote (*text).text);
}

static bool
read_sizes (struct lines *in, enum mtx_shape shape, struct header *header, struct sparse *matrix)
{
  const char *text = next_data_line (in, matrix);
  if (!text)
    return refuse (in, "the file ends before the line that gives its size");
  int64_t rows = 0, columns = 1;
  if (!read_integer (in, &text, "number of rows", 0, INT32_MAX - 2, &rows)
      || (header->object == MATRIX && !read_integer (in, &text, "number of columns", 0, INT32_MAX - 2, &columns)))
    return false;
  if (rows != columns && (shape == MTX_SYSTEM || header->symmetry != GENERAL))
    return refuse (in, "the matrix is not square: it has %" PRId64 " rows and %" PRId64 " columns", rows, columns);
  const int64_t rhs_rows = in->source->rhs_rows;
  if (rhs_rows && (rows * columns != rhs_rows || (rows != 1 && columns != 1)))
    return refuse (in,
                   "this is %" PRId64 " x %" PRId64 ", but the matrix needs one right-hand side of %" PRId64 " rows",
                   rows, columns, rhs_rows);
  if (header->format == ARRAY)
    header->entries
        = header->symmetry == GENERAL ? rows * columns : rows * (header->symmetry == SKEW ? rows - 1 : rows + 1) / 2;
  else if (!header->has_banner && is_line_end (*text))
    return refuse (in,
                   "only a coordinate file can do without a banner; add '%%%%MatrixMarket matrix array real general'");
  else if (!read_integer (in, &text, "number of entries", 0, INT64_MAX / 2, &header->entries))
    return false;
  if (shape == MTX_SYSTEM && header->entries * (header->symmetry == GENERAL ? 1 : 2) < rows)
    return refuse (in, "the matrix is singular: %" PRId64 " entries leave some of its %" PRId64 " rows empty",
                   header->entries, rows);
  /* An array may be nearly all zeros, which are not kept.  But none has more entries than the memory has bytes.  */
  if (!fits_in_memory ((header->format == COORDINATE ? 28.0 : 1.0) * (double)header->entries))
    return refuse (in, "%" PRId64 " entries are too many for this machine's memory", header->entries);
  matrix->rows = (int32_t)rows;
  matrix->columns = (int32_t)columns;
  return end_line (in, text, "the sizes");
}

static bool
read_header (struct lines *in, enum mtx_shape shape, struct header *header, struct sparse *matrix)
{
  if (!refill (in))
    return refuse (in, "the file is empty");
  if (strncmp (in->cursor, "\xef\xbb\xbf", 3) == 0)
    in->cursor += 3;
  if (memchr (in->cursor, 0, (size_t)(find_line_end (in->cursor) - in->cursor)))
    return refuse (in, "this is binary data or UTF-16, not plain text; unpack it, or save it as ASCII or UTF-8");
  /* Comments may come first.  Anything else that is not a number is meant as the banner.  */
  const char *text;
  while ((text = next_line (in)) && text[0] == '%' && text[1] != '%' && strncasecmp (text + 1, "Matrix", 6) != 0)
    read_comment (in, text, matrix);
  return (!text || is_digit (*text) || read_banner (in, text, header)) && read_sizes (in, shape, header, matrix);
}

/* Read the entry on the line at TEXT.  An array's entries have their place already.  */
static inline bool
read_entry (struct lines *in, const char *text, const struct header *header, const struct sparse *matrix,
            struct triplet *entry)
{
  if (header->format == COORDINATE)
    {
      int64_t row = 0, column = 1;
      if (!read_integer (in, &text, "row index", 1, matrix->rows, &row)
          || (header->object == MATRIX && !read_integer (in, &text, "column index", 1, matrix->columns, &column)))
        return false;
      *entry = (struct triplet){ (int32_t)row - 1, (int32_t)column - 1, 1 };
    }
  if (header->field != PATTERN && !read_value (in, &text, &entry->value))
    return false;
  return end_line (in, text, "the entry");
}

static bool
read_entries (struct lines *in, const struct header *header, struct sparse *matrix, struct triplets *list)
{
  struct triplet entry = { .row = header->symmetry == SKEW };
  bool has_lower = false, has_upper = false;
  for (int64_t k = 0; k < header->entries; k++)
    {
      const char *text = next_data_line (in, matrix);
      if (!text)
        return refuse (in, "the file ends after %" PRId64 " of its %" PRId64 " entries; is it truncated?", k,
                       header->entries);
      if (!read_entry (in, text, header, matrix, &entry))
        return false;
      has_lower |= entry.row > entry.column;
      has_upper |= entry.row < entry.column;
      const struct triplet mirror = { entry.column, entry.row, header->symmetry == SKEW ? -entry.value : entry.value };
      const bool stored = header->format == COORDINATE || entry.value != 0;
      const bool mirrored = header->symmetry != GENERAL && entry.row != entry.column;
      if (stored && !(triplets_add (list, entry) && (!mirrored || triplets_add (list, mirror))))
        return refuse (in, "the matrix is too large for this machine's memory");
      if (++entry.row == matrix->rows)
        {
          entry.column++;
          entry.row = header->symmetry == GENERAL ? 0 : entry.column + (header->symmetry == SKEW);
        }
    }
  if (next_data_line (in, matrix))
    return refuse (in, "there are more entries than the %" PRId64 " that the file announces", header->entries);
  if (in->failed || !triplets_compress (list, matrix))
    return refuse (in, "the matrix is too large for this machine's memory");

  if (header->symmetry != GENERAL && has_lower && has_upper && matrix->offsets[matrix->rows] < list->count)
    return refuse (in,
                   "the banner promises one triangle, but entries are given in both; change its symmetry to general");
  if (!header->has_banner && has_lower != has_upper && matrix->rows == matrix->columns)
    return refuse (
        in, "there is no banner to say whether this one triangle stands for a symmetric matrix; add " SAMPLE_BANNER
            ", or the same with symmetric");
  return true;
}

bool
mtx_read (const struct mtx_source *source, enum mtx_shape shape, struct sparse *matrix, struct gcn_error *err)
{
  char *buffer = calloc (LINE_BUFFER_SIZE + 4, 1);
  struct lines in = { source, err, buffer, buffer, buffer, buffer, .number = 1 };
  struct header header = { .object = MATRIX, .format = COORDINATE, .field = REAL, .symmetry = GENERAL };
  struct triplets list = { 0 };
  *matrix = (struct sparse){ .block_size = 1 };
  const bool done = buffer ? read_header (&in, shape, &header, matrix) && read_entries (&in, &header, matrix, &list)
                           : refuse (&in, "out of memory");
  free (list.entries);
  free (buffer);
  if (!done)
    sparse_free (matrix);
  return done;
}

static ptrdiff_t
read_stdio (void *stream, char *buffer, size_t size, const char **problem)
{
  const size_t got = fread (buffer, 1, size, stream);
  *problem = strerror (errno);
  return ferror (stream) ? -1 : (ptrdiff_t)got;
}

bool
mtx_read_file (const char *path, enum mtx_shape shape, struct sparse *matrix, struct gcn_error *err)
{
  FILE *file = fopen (path, "rb");
  if (!file)
    {
      snprintf (err->message, sizeof err->message, "cannot open %s: %s", path, strerror (errno));
      return false;
    }
  const bool done = mtx_read (&(struct mtx_source){ path, read_stdio, file, 0 }, shape, matrix, err);
  fclose (file);
  return done;
}
