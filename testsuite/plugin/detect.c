/* Have the libgomp at the path in the argument ask the plugin for its version.  Some builds load no plugin, but any
   will call a function as a parallel region.  With GCN_DEBUG, the plugin then says which generation it found.  */
#include "check.h"

#include <dlfcn.h>

int
main (int argc, char **argv)
{
  void *libgomp = argc == 2 ? dlopen (argv[1], RTLD_NOW) : NULL, *plugin = dlopen ("libgomp-plugin-gcn.so.1", RTLD_NOW);
  CHECK (libgomp && plugin);
  void (*parallel) (void *, void *, unsigned, unsigned)
      = (void (*) (void *, void *, unsigned, unsigned))dlsym (libgomp, "GOMP_parallel");
  parallel (dlsym (plugin, "GOMP_OFFLOAD_version"), NULL, 1, 0);
  return ((int (*) (unsigned))dlsym (plugin, "GOMP_OFFLOAD_get_num_devices")) (0) != 0;
}
