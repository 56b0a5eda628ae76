TEST_CONFIG += PETSC_TESTS PETSC_CFLAGS PETSC_LIBS

if BUILD_PETSC
PETSC_TESTS = yes
# It is not linked to the plug-in.
check_PROGRAMS += test-petsc
test_petsc_SOURCES = \
  testsuite/petsc/linear.c testsuite/petsc/main.c testsuite/petsc/model.c testsuite/petsc/model.h \
  testsuite/petsc/reuse.c testsuite/petsc/trouble.c
test_petsc_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CPPFLAGS)
test_petsc_LDADD = $(PETSC_LIBS) -lm
endif
