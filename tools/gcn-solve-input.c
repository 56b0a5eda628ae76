#include "solver/io/matrix-market.h"
#include "solver/io/problems.h"
#include "tools/gcn-solve.h"

#include <archive.h>
#include <archive_entry.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static const char *
archive_problem (struct archive *archive)
{
  return archive_error_string (archive) ?: "the data is damaged";
}

static ptrdiff_t
read_member (void *archive, char *buffer, size_t size, const char **problem)
{
  const la_ssize_t got = archive_read_data (archive, buffer, size);
  *problem = archive_problem (archive);
  return got < 0 ? -1 : got;
}

/* SuiteSparse packs NAME/NAME.mtx with companions such as NAME/NAME_b.mtx.  Without a directory to go by, the matrix
   is the first member that is not named like one of those.  */
static bool
is_wanted (const char *member, bool wants_rhs)
{
  const char *name = basename (member);
  if (fnmatch ("[!.]*.mtx", name, 0) != 0)
    return false;
  if (wants_rhs)
    return fnmatch ("*_b.mtx", name, 0) == 0;
  const char *directory = name > member ? name - 1 : name;
  while (directory > member && directory[-1] != '/')
    directory--;
  const size_t length = name > member ? (size_t)(name - 1 - directory) : 0;
  if (length > 1 && strncmp (name, directory, length) == 0 && strchr ("._", name[length]))
    return strcmp (name + length, ".mtx") == 0;
  return fnmatch ("*_[bx].mtx", name, 0) != 0;
}

/* Read a matrix, or a right-hand side if RHS_ROWS is not 0.  */
static struct sparse
read_file (const char *path, int64_t rhs_rows)
{
  const bool wants_rhs = rhs_rows > 0;
  const bool is_stdin = strcmp (path, "-") == 0;
  const int file = is_stdin ? STDIN_FILENO : open (path, O_RDONLY);
  if (file < 0)
    err (EXIT_BAD_INPUT, "cannot open %s", path);
  struct archive *archive = archive_read_new ();
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_zip (archive);
  archive_read_support_format_raw (archive);
  archive_read_support_format_empty (archive);
  struct archive_entry *entry;
  int status = archive_read_open_fd (archive, file, 1 << 18);
  while (status >= ARCHIVE_WARN && (status = archive_read_next_header (archive, &entry)) != ARCHIVE_EOF
         && status >= ARCHIVE_WARN)
    if (archive_format (archive) == ARCHIVE_FORMAT_RAW || is_wanted (archive_entry_pathname (entry) ?: "", wants_rhs))
      break;
  if (status < ARCHIVE_WARN)
    errx (EXIT_BAD_INPUT, "cannot read %s: %s", path,
          archive_errno (archive) == EISDIR ? "it is a directory" : archive_problem (archive));
  if (status == ARCHIVE_EOF && archive_format (archive) == ARCHIVE_FORMAT_EMPTY)
    errx (EXIT_BAD_INPUT, "%s is empty", path);
  if (status == ARCHIVE_EOF)
    errx (EXIT_BAD_INPUT, "the archive %s has no member NAME%s.mtx", path, wants_rhs ? "_b" : "");

  struct sparse matrix;
  struct gcn_error error;
  const struct mtx_source source = { is_stdin ? "standard input" : path, read_member, archive, rhs_rows };
  if (!mtx_read (&source, wants_rhs ? MTX_ANY_SHAPE : MTX_SYSTEM, &matrix, &error))
    errx (EXIT_BAD_INPUT, "%s", error.message);
  archive_read_free (archive);
  close (file);
  return matrix;
}

struct sparse
load_matrix (const char *name)
{
  if (!is_generated (name))
    return read_file (name, 0);
  struct sparse matrix;
  const char *complaint = generate_named (name, &matrix);
  if (complaint)
    errx (EXIT_BAD_INPUT, "%s %s", name, complaint);
  return matrix;
}

double *
new_vector (const struct sparse *matrix)
{
  double *vector = calloc ((size_t)unknowns_of (matrix) + 1, sizeof *vector);
  if (!vector)
    errx (EXIT_BAD_INPUT, "the vectors are too large for this machine's memory");
  return vector;
}

static void
read_rhs (const char *path, int64_t size, double *b)
{
  struct sparse vector = read_file (path, size);
  for (int32_t row = 0; row < vector.rows; row++)
    for (int64_t k = vector.offsets[row]; k < vector.offsets[row + 1]; k++)
      b[row + vector.indices[k]] = vector.values[k];
  sparse_free (&vector);
}

double *
load_rhs (const char *name, const struct sparse *matrix)
{
  const bool is_generic = name && strcmp (name, "generic") == 0;
  double *vector = new_vector (matrix);
  if (name && !is_generic && strcmp (name, "generic-solution") != 0)
    {
      read_rhs (name, unknowns_of (matrix), vector);
      return vector;
    }
  for (int64_t r = 0; r < unknowns_of (matrix); r++)
    vector[r] = name ? generic_element (r) : 1;
  if (is_generic)
    return vector;
  double *product = new_vector (matrix);
  sparse_multiply (matrix, vector, product);
  free (vector);
  return product;
}
