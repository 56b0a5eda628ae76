if BUILD_DEVICE
# What executes kernels; both front doors link it.
noinst_LTLIBRARIES += libengine.la
libengine_la_SOURCES = \
  device/code/cache.c device/code/cache.h \
  device/code/nest-plan.c \
  device/code/plan.c device/code/plan.h \
  device/code/serialize.c \
  device/code/tier.c device/code/tier.h \
  device/code/translation.c device/code/translation.h \
  device/execute/access.c \
  device/execute/checker.h \
  device/execute/executor.c device/execute/executor.h \
  device/execute/fault.h \
  device/execute/kernel.c device/execute/kernel.h \
  device/execute/nest-call.c \
  device/execute/nest.c device/execute/nest.h \
  device/execute/pool.c device/execute/pool.h \
  device/execute/processor.c device/execute/processor.h \
  device/execute/wave.c \
  device/interp/interp.c device/interp/interp.h \
  device/ir/build.c device/ir/build.h \
  device/ir/evaluate.c device/ir/evaluate.h \
  device/ir/finish.c \
  device/ir/fold.c \
  device/ir/guest.h device/ir/ir.h device/ir/nest.h device/ir/ops.def device/ir/port.h device/ir/region.h \
  device/ir/lanes.c device/ir/lanes.h \
  device/ir/shape.c device/ir/shape.h \
  device/isa/alu.def device/isa/special.def \
  device/isa/decode.c device/isa/decode.h \
  device/jit/client.c device/jit/client.h \
  device/jit/launch.c device/jit/launch.h \
  device/jit/protocol.h \
  device/jit/store.c device/jit/store.h \
  device/lift/alu.c \
  device/lift/control.c \
  device/lift/float.c \
  device/lift/integer.c \
  device/lift/lanes.c \
  device/lift/lift.c device/lift/lift.h device/lift/lifter.h \
  device/lift/memory.c \
  device/lift/operands.c \
  device/space/grace.c device/space/grace.h \
  device/space/space.c device/space/space.h
# Loops over lanes must vectorise, and arithmetic must be exactly as written.
libengine_la_CFLAGS = $(AM_CFLAGS) -ftree-vectorize -fno-math-errno -fno-trapping-math -ffp-contract=off
libengine_la_LIBADD = -lm
endif

if BUILD_JIT
jitdir = $(pkglibdir)
jit_PROGRAMS = softgcn-compile
softgcn_compile_SOURCES = \
  device/ir/live.c device/ir/live.h \
  device/ir/span.c device/ir/span.h \
  device/jit/compiler/allocate.h \
  device/jit/compiler/cells.c \
  device/jit/compiler/control.c \
  device/jit/compiler/emit.h \
  device/jit/compiler/emitter.c \
  device/jit/compiler/lanewise.c \
  device/jit/compiler/link.c device/jit/compiler/link.h \
  device/jit/compiler/llvm.c \
  device/jit/compiler/main.c \
  device/jit/compiler/memory.c \
  device/jit/compiler/values.c \
  device/jit/nest/access.c \
  device/jit/nest/facts.c \
  device/jit/nest/frame.c device/jit/nest/frame.h \
  device/jit/nest/graph.c device/jit/nest/graph.h \
  device/jit/nest/instruction.c \
  device/jit/nest/layout.c \
  device/jit/nest/nest.c device/jit/nest/nest.h \
  device/jit/nest/prepare.c device/jit/nest/prepare.h \
  device/jit/nest/rewriter.h \
  device/jit/nest/slots.c \
  device/jit/nest/widen.c device/jit/nest/widener.h
softgcn_compile_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS) $(ELFUTILS_CFLAGS)
softgcn_compile_LDADD = libengine.la libcommon.la $(LLVM_LIBS) $(ELFUTILS_LIBS)
endif
