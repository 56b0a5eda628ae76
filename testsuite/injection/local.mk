# make check-injection: every HSA call, allocation, copy and packet of a workload fails in turn.
.PHONY: check-injection
check-injection: VARIANTS = interp rocr
check-injection:
	$(MAKE) $(AM_MAKEFLAGS) check ONLY=injection VARIANTS='$(VARIANTS)' FULL_SIZE=1
