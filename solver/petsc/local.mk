if BUILD_PETSC
# PETSc derives the entry point's name from the file's.  It also closes the library, under libgomp's threads.
lib_LTLIBRARIES += libgcnpetsc.la
libgcnpetsc_la_SOURCES = \
  solver/petsc/block.c solver/petsc/block.h \
  solver/petsc/pc.c solver/petsc/pc.h \
  solver/petsc/product.c solver/petsc/register.c solver/petsc/view.c solver/petsc/whole.c
libgcnpetsc_la_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CPPFLAGS)
libgcnpetsc_la_LDFLAGS = -module -avoid-version -Wl,--no-undefined -Wl,-z,nodelete \
  -export-symbols-regex ^PetscDLLibraryRegister_
libgcnpetsc_la_LIBADD = libgcnsolve.la libcommon.la $(PETSC_LIBS) -lgomp -lm
endif
