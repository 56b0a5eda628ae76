/* main.c - softgcn-compile: compile the regions that a software device sends, with LLVM.  */
#include "device/jit/compiler/emit.h"
#include "device/jit/compiler/link.h"
#include "device/jit/protocol.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *passes = "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)";

static LLVMTargetMachineRef
host_machine (void)
{
  LLVMInitializeNativeTarget ();
  LLVMInitializeNativeAsmPrinter ();
  const char *triple = LLVMGetDefaultTargetTriple ();
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple (triple, &target, NULL))
    return NULL;
  return LLVMCreateTargetMachine (target, triple, LLVMGetHostCPUName (), LLVMGetHostCPUFeatures (),
                                  LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
}

static uint8_t *
generate (LLVMTargetMachineRef machine, LLVMModuleRef module, uint32_t *size, struct gcn_error *err)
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
  char *message = error ? LLVMGetErrorMessage (error) : NULL;
  LLVMMemoryBufferRef object;
  if (error || LLVMTargetMachineEmitToMemoryBuffer (machine, module, LLVMObjectFile, &message, &object))
    {
      gcn_fail (err, "%s", message);
      return NULL;
    }
  uint8_t *code = link_object (LLVMGetBufferStart (object), LLVMGetBufferSize (object), size, err);
  LLVMDisposeMemoryBuffer (object);
  return code;
}

static bool
answer (LLVMTargetMachineRef machine, const struct ir_region *region)
{
  LLVMContextRef context = LLVMContextCreate ();
  struct jit_reply reply = { 0 };
  struct gcn_error err;
  uint8_t *code = generate (machine, emit_region (context, region), &reply.size, &err);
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
  LLVMTargetMachineRef machine = host_machine ();
  bool serving = machine != NULL;
  for (uint32_t size; serving && jit_receive (STDIN_FILENO, &size, sizeof size);)
    {
      struct ir_region *region = size >= sizeof *region ? malloc (size) : NULL;
      if (!region)
        break;
      region->size = size;
      serving = jit_receive (STDIN_FILENO, &region->step_count, size - sizeof size) && answer (machine, region);
      free (region);
    }
  /* LLVM's destructors would only take time.  */
  _exit (0);
}
