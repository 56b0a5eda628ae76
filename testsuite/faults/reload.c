/* A program that loads each of its arguments in turn, under one name, as if a library were rebuilt while it runs.  With
   KERNEL and VALUE defined, such a library.  */
#include "check.h"

#include <dlfcn.h>
#include <omp.h>

#ifdef KERNEL
int KERNEL (void);

int
KERNEL (void)
{
  int result = 0;
#pragma omp target map(from : result) thread_limit(1)
  result = omp_is_initial_device () ? 0 : VALUE;
  return result;
}

int (*const entry) (void) = KERNEL;
#else
int
main (int argc, char **argv)
{
  /* This also keeps libgomp loaded.  */
  CHECK (omp_get_num_devices () > 0);
  for (int i = 1; i < argc; i++)
    {
      CHECK (rename (argv[i], "rebuilt.so") == 0);
      void *library = dlopen ("./rebuilt.so", RTLD_NOW);
      CHECK (library);
      int (*const *entry) (void) = (int (*const *) (void))dlsym (library, "entry");
      printf ("%d ", (*entry) ());
      CHECK (dlclose (library) == 0);
    }
}
#endif
