/* acc-directives.c - Forward OpenACC's directives.  C cannot pass on a variable argument list, so the queues of a wait
   clause are waited for one at a time, just before the directive, which is also what libgomp does with them.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/check.h"

#include <stdarg.h>

#define ACC_DIRECTIVE(construct, ...)                                                                                  \
  DIRECTIVE (construct, GOACC_FLAG_HOST_FALLBACK & ~flags ? GOMP_DEVICE_HOST_FALLBACK : DEVICE_ACC_CURRENT,            \
             WITH_CLAUSES, __VA_ARGS__)

static THREAD_LOCAL struct data_region *data_regions;

static void
wait_for (const struct directive *directive, int count, va_list *queues)
{
  for (int i = 0; i < count; i++)
    {
      const int queue = va_arg (*queues, int);
      check_wait (queue == acc_async_noval ? EVERY_QUEUE : queue, directive->async);
      if (directive->device != GOMP_DEVICE_HOST_FALLBACK)
        libgomp ()->GOACC_wait (directive->async, 1, queue);
    }
}

/* Read the tags up to a wait clause, which comes last, and return the number of its queues.  */
static int
read_launch_tags (va_list *args, unsigned dimensions[GOMP_DIM_MAX], int *async)
{
  for (unsigned tag; (tag = va_arg (*args, unsigned));)
    {
      const int operand = (int)(tag & GOMP_LAUNCH_OP_MAX);
      switch (tag & ~GOMP_LAUNCH_OP_MAX)
        {
        case GOMP_LAUNCH_DIM << GOMP_LAUNCH_CODE_SHIFT:
          for (int axis = 0; axis < GOMP_DIM_MAX; axis++)
            if (operand & (1 << axis))
              dimensions[axis] = va_arg (*args, unsigned);
          break;
        case GOMP_LAUNCH_ASYNC << GOMP_LAUNCH_CODE_SHIFT:
          *async = acc_queue (operand == GOMP_LAUNCH_OP_MAX ? va_arg (*args, int) : operand);
          break;
        case GOMP_LAUNCH_WAIT << GOMP_LAUNCH_CODE_SHIFT:
          return operand;
        default:
          shim_fatal ("a compute construct has the unknown launch tag %#x; run it without the shim", tag);
        }
    }
  return 0;
}

void
GOACC_parallel_keyed (int flags, void (*region) (void *), CLAUSE_PARAMETERS, ...)
{
  static const struct construct construct = { "acc compute", CONSTRUCT_COMPUTE };
  struct directive directive = ACC_DIRECTIVE (&construct, .region = region, .async = acc_async_sync);
  unsigned dimensions[GOMP_DIM_MAX] = { 0 };
  va_list args;
  va_start (args, kinds);
  const int wait_count = read_launch_tags (&args, dimensions, &directive.async);
  directive_enter (&directive);
  wait_for (&directive, wait_count, &args);
  va_end (args);
  if (directive.async == acc_async_sync && !(dimensions[0] | dimensions[1] | dimensions[2]))
    libgomp ()->GOACC_parallel_keyed (flags, region, CLAUSES_OF (directive), 0);
  else
    libgomp ()->GOACC_parallel_keyed (
        flags, region, CLAUSES_OF (directive), GOMP_LAUNCH_DIM << GOMP_LAUNCH_CODE_SHIFT | ((1 << GOMP_DIM_MAX) - 1),
        dimensions[0], dimensions[1], dimensions[2], GOMP_LAUNCH_ASYNC << GOMP_LAUNCH_CODE_SHIFT | GOMP_LAUNCH_OP_MAX,
        directive.async, 0);
  directive_leave (&directive);
}

void
GOACC_data_start (int flags, CLAUSE_PARAMETERS)
{
  static const struct construct construct = { "acc data", CONSTRUCT_MAPS };
  struct directive directive = ACC_DIRECTIVE (&construct, .async = acc_async_sync);
  directive_enter (&directive);
  libgomp ()->GOACC_data_start (flags, CLAUSES_OF (directive));
  directive_leave (&directive);
  directive.acc_region = libgomp ()->GOMP_PLUGIN_goacc_thread ()->data_regions;
  data_region_push (&data_regions, &directive);
}

/* libgomp forgets a thread's open regions when that changes its device, and would crash here.  gfortran puts such a
   region around a main program that uses declared variables.  */
static void
end_data_region (void)
{
  struct acc_thread *thread = libgomp ()->GOMP_PLUGIN_goacc_thread ();
  if (!thread->data_regions && current_directive)
    thread->data_regions = current_directive->acc_region;
  libgomp ()->GOACC_data_end ();
}

void
GOACC_data_end (void)
{
  data_region_end (&data_regions, end_data_region);
}

#define FORWARD_DATA_DIRECTIVE(function, name, effect)                                                                 \
  void function (int flags, CLAUSE_PARAMETERS, int async, int wait_count, ...)                                         \
  {                                                                                                                    \
    static const struct construct construct = { name, effect };                                                        \
    struct directive directive = ACC_DIRECTIVE (&construct, .async = acc_queue (async));                               \
    directive_enter (&directive);                                                                                      \
    va_list queues;                                                                                                    \
    va_start (queues, wait_count);                                                                                     \
    wait_for (&directive, wait_count, &queues);                                                                        \
    va_end (queues);                                                                                                   \
    libgomp ()->function (flags, CLAUSES_OF (directive), directive.async, 0);                                          \
    directive_leave (&directive);                                                                                      \
  }

FORWARD_DATA_DIRECTIVE (GOACC_enter_data, "acc enter data", CONSTRUCT_MAPS)
FORWARD_DATA_DIRECTIVE (GOACC_exit_data, "acc exit data", CONSTRUCT_UNMAPS)
FORWARD_DATA_DIRECTIVE (GOACC_update, "acc update", CONSTRUCT_UPDATES)

/* This is called at both ends of the variables' scope, and only the clauses tell which.  */
void
GOACC_declare (int flags, CLAUSE_PARAMETERS)
{
  static const char name[] = "acc declare";
  static const struct construct entering = { name, CONSTRUCT_MAPS }, exiting = { name, CONSTRUCT_UNMAPS };
  bool exits = false;
  for (size_t i = 0; i < count; i++)
    {
      const unsigned kind = kinds[i] & MAP_KIND_MASK & ~MAP_FORCE;
      exits |= kind == GOMP_MAP_FROM || kind == GOMP_MAP_RELEASE || kind == GOMP_MAP_DELETE;
    }
  struct directive directive
      = DIRECTIVE (exits ? &exiting : &entering, DEVICE_ACC_CURRENT, WITH_CLAUSES, .async = acc_async_sync);
  directive_enter (&directive);
  libgomp ()->GOACC_declare (flags, CLAUSE_ARGUMENTS);
  directive_leave (&directive);
}

void
GOACC_wait (int async, int wait_count, ...)
{
  static const struct construct construct = { "acc wait", CONSTRUCT_PLAIN };
  struct directive directive = DIRECTIVE (&construct, DEVICE_ACC_CURRENT, .async = acc_queue (async));
  directive_enter (&directive);
  va_list queues;
  va_start (queues, wait_count);
  if (wait_count)
    wait_for (&directive, wait_count, &queues);
  else
    {
      libgomp ()->GOACC_wait (directive.async, 0);
      check_wait (EVERY_QUEUE, directive.async);
    }
  va_end (queues);
  directive_leave (&directive);
}
