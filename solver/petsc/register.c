/* register.c - The entry point, which PETSc finds by the library's file name when it is given -dll_append.  */
#include "solver/petsc/pc.h"

#include <dlfcn.h>

PetscLogEvent set_up_event;

static const char *
file_of (const void *address)
{
  Dl_info info;
  return dladdr (address, &info) ? info.dli_fname : "unknown";
}

/* Our calls bind to the program's PETSc.  If that is another build than ours, its structures and numbers differ.
   If it is linked statically they do not, and ours has never been initialised.  */
static PetscErrorCode
check_build (void)
{
  void *self = dlopen (file_of (&set_up_event), RTLD_LAZY | RTLD_NOLOAD);
  const void *ours = dlsym (self, "PCRegister"), *programs = dlsym (RTLD_DEFAULT, "PCRegister");
  dlclose (self);
  if (ours == programs && PETSC_COMM_WORLD != MPI_COMM_NULL)
    return 0;
  fprintf (stderr,
           "libgcnpetsc: built for %s (PETSc %d.%d, real numbers, 32-bit indices), but the program uses %s; build the "
           "plug-in with the program's PETSc, which must be a shared library of that kind\n",
           file_of (ours), PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
           ours == programs ? "another PETSc" : file_of (programs));
  return PETSC_ERR_SUP;
}

__attribute__ ((visibility ("default"))) PetscErrorCode PetscDLLibraryRegister_gcnpetsc (void);

PetscErrorCode
PetscDLLibraryRegister_gcnpetsc (void)
{
  const PetscErrorCode error = check_build ();
  if (error)
    return error;
  PetscCall (PCRegister ("gcnsolve", create_pc));
  return PetscLogEventRegister ("PCGCNSetUp", PC_CLASSID, &set_up_event);
}
