if BUILD_DEVICE
check_PROGRAMS += hsa-client
hsa_client_SOURCES = testsuite/hsa/client.c testsuite/hsa/client.h \
  testsuite/hsa/memory.c testsuite/hsa/queues.c testsuite/hsa/runtime.c testsuite/hsa/unified.c
hsa_client_LDADD = libhsa-softgcn.la libcommon.la -ldl
hsa_client_LDFLAGS = -no-install
endif
