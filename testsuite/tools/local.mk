check_PROGRAMS += test-images
test_images_SOURCES = testsuite/tools/test-images.c
test_images_LDADD = libcommon.la
