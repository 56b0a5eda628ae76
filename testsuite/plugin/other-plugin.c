/* Stands in for GCC's nvptx plugin on a machine with one such GPU, as far as counting devices goes.  */
#include <dlfcn.h>

#define ANSWER(name, value)                                                                                            \
  long GOMP_OFFLOAD_##name (void);                                                                                     \
  long GOMP_OFFLOAD_##name (void) { return (long)(value); }

ANSWER (version, dlsym (RTLD_DEFAULT, "GOMP_target_map_indirect_ptr") ? 3 : 1)
ANSWER (get_name, "nvptx")
ANSWER (get_caps, 0)
ANSWER (get_type, 5)
ANSWER (get_num_devices, 1)
ANSWER (init_device, 0)
ANSWER (fini_device, 0)
ANSWER (load_image, 0)
ANSWER (unload_image, 0)
ANSWER (alloc, 0)
ANSWER (free, 0)
ANSWER (dev2host, 0)
ANSWER (host2dev, 0)
