#include "libgomp-shim/plugin.h"

#include "common/hsa-library.h"
#include "libgomp-shim/libgomp.h"

#include <dlfcn.h>
#include <pthread.h>

static struct plugin calls;

static void
bind_calls (void)
{
  libgomp ()->omp_get_num_devices (); /* Loads the plugins.  */
  void *library = dlopen (GCN_PLUGIN_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
  if (library)
    calls = (struct plugin){ dlsym (library, "GOMP_OFFLOAD_get_uid"), dlsym (library, "GOMP_OFFLOAD_is_accessible_ptr"),
                             dlsym (library, "gcn_plugin_redirect_download"), dlsym (library, "gcn_plugin_trim"),
                             dlsym (library, "gcn_plugin_is_open") };
  dlerror ();
}

const struct plugin *
plugin (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, bind_calls);
  return &calls;
}

int
plugin_device (int device)
{
  return device >= 0 && device < libgomp ()->omp_get_num_devices () ? device - libgomp_first_gcn_device () : -1;
}
