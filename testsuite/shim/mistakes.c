/* Mapping mistakes, and programs that end for other reasons.  The argument names one.  */
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

static double field[1000], gone[100];
static int table[4];
#pragma acc declare create(table)

static void
overlap (void)
{
#pragma acc data copy(field[0 : 500])            /* outer */
#pragma acc parallel loop copy(field[400 : 200]) /* inner */
  for (int i = 400; i < 600; i++)
    field[i] = table[0];
}

static void
absent (void)
{
#pragma acc enter data copyin(gone) /* twice */
  acc_copyin (gone, sizeof gone);
  acc_delete (gone, sizeof gone);
#pragma acc serial present(table, gone, field) /* absent */
  field[0] = gone[0] + table[0];
}

static void
ended (void)
{
#pragma acc data create(field)
  acc_copyin (gone, sizeof gone);
#pragma acc exit data delete (gone)
#pragma acc update self(gone) /* ended */
}

static void
twice (void)
{
  acc_map_data (gone, acc_malloc (sizeof gone), sizeof gone); /* first */
  acc_map_data (gone, acc_malloc (sizeof gone), sizeof gone);
}

static void
leave (int offload)
{
#pragma acc serial if (offload) copy(gone)
  exit (1);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } cases[] = { { "overlap", overlap }, { "absent", absent }, { "ended", ended }, { "twice", twice } };
  for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
    if (strcmp (argv[1], cases[i].name) == 0)
      cases[i].run ();
  if (argc == 3)
    leave (strcmp (argv[2], "device") == 0);
  return 0;
}
