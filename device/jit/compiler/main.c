/* main.c - softgcn-compile: compile the regions that a software device sends, with LLVM.  */
#include "device/jit/compiler/allocate.h"
#include "device/jit/compiler/link.h"
#include "device/jit/nest/nest.h"
#include "device/jit/protocol.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const struct
{
  const char *passes;
  LLVMCodeGenOptLevel level;
  uint32_t cpu_seconds; /* Some ten times what the largest region needs.  */
} efforts[JIT_EFFORTS] = {
  [JIT_OPTIMISED]
  = { "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)", LLVMCodeGenLevelDefault, 5 },
  [JIT_PLAIN] = { "dce", LLVMCodeGenLevelNone, 30 },
};

#define TIDY "instcombine<no-verify-fixpoint>,simplifycfg"
static const char nest_passes[]
    = "mem2reg,sccp,adce,early-cse<memssa>," TIDY ",reassociate,loop-mssa(licm)," TIDY ",adce";
static const char passes_before_widening[] = "lower-switch,fix-irreducible";
static const char passes_after_widening[] = "sroa,early-cse," TIDY ",loop-mssa(licm)";

static void
start_llvm (void)
{
  /* GCC has already reduced the loops' strength, and doing it again only adds counters.  */
  static const char *const options[] = { "softgcn-compile", "-disable-lsr" };
  LLVMParseCommandLineOptions (sizeof options / sizeof *options, options, NULL);
  LLVMInitializeNativeTarget ();
  LLVMInitializeNativeAsmPrinter ();
  LLVMInitializeNativeAsmParser ();
}

/* All the requests of one device have the same SIMD setting.  */
static LLVMTargetMachineRef
host_machine (struct jit_request request)
{
  static LLVMTargetMachineRef machines[JIT_EFFORTS];
  if (machines[request.effort])
    return machines[request.effort];
  const char *triple = LLVMGetDefaultTargetTriple ();
  LLVMTargetRef target;
  char *message;
  if (LLVMGetTargetFromTriple (triple, &target, &message))
    _exit (1);
  const bool native = request.simd == JIT_SIMD_NATIVE;
  return machines[request.effort] = LLVMCreateTargetMachine (
             target, triple, native ? LLVMGetHostCPUName () : "x86-64-v3", native ? LLVMGetHostCPUFeatures () : "",
             efforts[request.effort].level, LLVMRelocPIC, LLVMCodeModelSmall);
}

static bool
run_passes (LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine, struct gcn_error *err)
{
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout (machine);
  LLVMSetModuleDataLayout (module, layout);
  LLVMDisposeTargetData (layout);
  char *triple = LLVMGetTargetMachineTriple (machine);
  LLVMSetTarget (module, triple);
  LLVMDisposeMessage (triple);

  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions ();
  LLVMErrorRef error = LLVMRunPasses (module, passes, machine, options);
  LLVMDisposePassBuilderOptions (options);
  return !error || gcn_fail (err, "%s", LLVMGetErrorMessage (error));
}

static uint8_t *
generate (LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine, uint32_t *size, struct gcn_error *err)
{
  char *message;
  LLVMMemoryBufferRef object;
  if (!run_passes (module, passes, machine, err))
    return NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer (machine, module, LLVMObjectFile, &message, &object))
    {
      gcn_fail (err, "%s", message);
      return NULL;
    }
  uint8_t *code = link_object (LLVMGetBufferStart (object), LLVMGetBufferSize (object), size, err);
  LLVMDisposeMemoryBuffer (object);
  return code;
}

/* Without optimisation a nest would gain nothing, so then it is called unsuitable.  */
static uint8_t *
generate_nest (struct jit_request request, LLVMContextRef context, const struct ir_region *region, uint32_t *size,
               struct gcn_error *err)
{
  LLVMTargetMachineRef machine = host_machine (request);
  struct ir_nest nest = { .lanes = region->lanes };
  LLVMModuleRef module = request.effort == JIT_OPTIMISED ? nest_emit (context, region, &nest) : NULL;
  const bool wide = nest.lanes > 1;
  if (module && wide
      && !(run_passes (module, nest_passes, machine, err) && run_passes (module, passes_before_widening, machine, err)))
    return NULL;
  if (!module || (wide && !nest_widen (module, nest.lanes)))
    return allocate (1, *size = sizeof nest);

  uint8_t *code = generate (module, wide ? passes_after_widening : nest_passes, machine, size, err);
  if (!code)
    return NULL;
  code = must_have (realloc (code, sizeof nest + *size));
  memmove (code + sizeof nest, code, *size);
  *size += sizeof nest;
  return memcpy (code, &nest, sizeof nest);
}

static bool
answer (struct jit_request request, const struct ir_region *region)
{
  setitimer (ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = efforts[request.effort].cpu_seconds }, NULL);
  LLVMContextRef context = LLVMContextCreate ();
  struct jit_reply reply = { 0 };
  struct gcn_error err;
  uint8_t *code = region->lanes ? generate_nest (request, context, region, &reply.size, &err)
                                : generate (emit_region (context, region), efforts[request.effort].passes,
                                            host_machine (request), &reply.size, &err);
  if (!code)
    reply = (struct jit_reply){ .size = strlen (err.message), .failed = true };
  const bool sent = jit_send (STDIN_FILENO, &reply, sizeof reply)
                    && jit_send (STDIN_FILENO, code ?: (uint8_t *)err.message, reply.size);
  free (code);
  LLVMContextDispose (context);
  return sent && !reply.failed;
}

int
main (int argc, char **argv)
{
  if (argc > 1 || isatty (STDIN_FILENO))
    {
      fprintf (stderr, "%s is part of " PACKAGE_STRING ": the software device runs it, and it has no other use\n",
               argv[0]);
      return 2;
    }
  signal (SIGVTALRM, SIG_DFL);
  start_llvm ();
  bool serving = true;
  struct jit_request request;
  for (uint32_t size; serving && jit_receive (STDIN_FILENO, &request, sizeof request) && request.effort < JIT_EFFORTS
                      && jit_receive (STDIN_FILENO, &size, sizeof size);)
    {
      struct ir_region *region = size >= sizeof *region ? malloc (size) : NULL;
      if (!region)
        break;
      region->size = size;
      serving = jit_receive (STDIN_FILENO, &region->step_count, size - sizeof size) && answer (request, region);
      free (region);
    }
  /* LLVM's destructors would only take time.  */
  _exit (0);
}
