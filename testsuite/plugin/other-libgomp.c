/* Stands in for a libgomp of another generation: a library with that generation's marker, which asks the plugin for
   its version.  Built with MAIN, it is the program that calls that library.  */
#include <dlfcn.h>
#include <stdio.h>

int ask_plugin (void);

#ifdef MAIN
int
main (void)
{
  return ask_plugin ();
}
#else
int
ask_plugin (void)
{
  void *plugin = dlopen ("libgomp-plugin-gcn.so.1", RTLD_LAZY);
  unsigned (*version) (void) = plugin ? (unsigned (*) (void))dlsym (plugin, "GOMP_OFFLOAD_version") : NULL;
  return !version || printf ("version %u\n", version ()) < 0;
}
#endif
