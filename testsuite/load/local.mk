# make check-load: the cases of load.exp at full size.  It takes 10 GiB of memory.
.PHONY: check-load
check-load: VARIANTS = tiered
check-load:
	$(MAKE) $(AM_MAKEFLAGS) check ONLY=load VARIANTS='$(VARIANTS)' FULL_SIZE=1
