TEST_CONFIG += SOLVER_MODULES FC

if BUILD_SOLVER
check_PROGRAMS += test-solver test-matrix-market
test_solver_SOURCES = testsuite/solver/library.c testsuite/solver/systems.c testsuite/solver/systems.h
test_solver_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/testsuite/lib
test_solver_LDADD = libgcnsolve.la libsolverio.la
test_matrix_market_SOURCES = testsuite/solver/matrix-market.c
test_matrix_market_CPPFLAGS = $(test_solver_CPPFLAGS)
test_matrix_market_LDADD = libsolverio.la
endif
