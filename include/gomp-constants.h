/* gomp-constants.h - The numbers that GCC's generated code, libgomp and libgomp's plugins agree on.  */
#ifndef GOMP_CONSTANTS_H
#define GOMP_CONSTANTS_H 1

/* Kinds of device.  They equal the values of OpenACC's acc_device_t.  */
#define GOMP_DEVICE_NONE 0
#define GOMP_DEVICE_DEFAULT 1
#define GOMP_DEVICE_HOST 2
#define GOMP_DEVICE_NOT_HOST 4
#define GOMP_DEVICE_NVIDIA_PTX 5
#define GOMP_DEVICE_GCN 8

/* OpenMP device numbers that name no device: the default one, and the host after a false "if" clause.  */
#define GOMP_DEVICE_ICV (-1)
#define GOMP_DEVICE_HOST_FALLBACK (-2)

/* OpenACC queue numbers for "async" without an argument, and for no "async" at all.  */
#define GOMP_ASYNC_NOVAL (-1)
#define GOMP_ASYNC_SYNC (-2)

/* An image's version word joins the version of the plugin interface and that of the image's own layout.  The two
   versions here are those of GCC 12.  */
#define GOMP_VERSION 1
#define GOMP_VERSION_GCN 2
#define GOMP_VERSION_PACK(interface, layout) ((interface) * 0x10000 + (layout))
#define GOMP_VERSION_LIB(word) ((word) / 0x10000 % 0x10000)
#define GOMP_VERSION_DEV(word) ((word) % 0x10000)

/* The axes of an OpenACC launch.  */
#define GOMP_DIM_GANG 0
#define GOMP_DIM_WORKER 1
#define GOMP_DIM_VECTOR 2
#define GOMP_DIM_MAX 3
#define GOMP_DIM_MASK(axis) (1U << (axis))

/* The tags among the variable arguments of GOACC_parallel_keyed: a code, a kind of device and an operand.  */
#define GOMP_LAUNCH_DIM 1
#define GOMP_LAUNCH_ASYNC 2
#define GOMP_LAUNCH_WAIT 3
#define GOMP_LAUNCH_CODE_SHIFT 28
#define GOMP_LAUNCH_DEVICE_SHIFT 16
#define GOMP_LAUNCH_OP_SHIFT 0
#define GOMP_LAUNCH_OP_MAX 0xffff
#define GOMP_LAUNCH_CODE(tag) (0xf & (tag) >> GOMP_LAUNCH_CODE_SHIFT)
#define GOMP_LAUNCH_DEVICE(tag) (0xfff & (tag) >> GOMP_LAUNCH_DEVICE_SHIFT)
#define GOMP_LAUNCH_OP(tag) (GOMP_LAUNCH_OP_MAX & (tag) >> GOMP_LAUNCH_OP_SHIFT)

/* In the complemented flags of an OpenACC construct: its "if" clause is false.  */
#define GOACC_FLAG_HOST_FALLBACK 1

/* The flags of an OpenMP target construct.  */
#define GOMP_TARGET_FLAG_NOWAIT 1
#define GOMP_TARGET_FLAG_EXIT_DATA 2

/* A word in a target construct's argument list names a kind of device and a setting.  The value is either in the
   word's upper bits or in the next word.  */
#define GOMP_TARGET_ARG_DEVICE_MASK 0x7f
#define GOMP_TARGET_ARG_DEVICE_ALL 0
#define GOMP_TARGET_ARG_SUBSEQUENT_PARAM 0x80
#define GOMP_TARGET_ARG_ID_MASK 0xff00
#define GOMP_TARGET_ARG_NUM_TEAMS 0x100
#define GOMP_TARGET_ARG_THREAD_LIMIT 0x200
#define GOMP_TARGET_ARG_VALUE_SHIFT 16

/* The kinds of dependence in an omp_depend_t.  */
#define GOMP_DEPEND_IN 1
#define GOMP_DEPEND_OUT 2
#define GOMP_DEPEND_INOUT 3
#define GOMP_DEPEND_MUTEXINOUTSET 4

/* What a map clause asks for.  The low byte of each element of a construct's "kinds" array is one of these.  */
enum gomp_map_kind
{
  GOMP_MAP_ALLOC = 0x00,
  GOMP_MAP_TO = 0x01,
  GOMP_MAP_FROM = 0x02,
  GOMP_MAP_TOFROM = 0x03,
  GOMP_MAP_POINTER = 0x04,
  GOMP_MAP_TO_PSET = 0x05,
  GOMP_MAP_FORCE_PRESENT = 0x06,
  GOMP_MAP_DELETE = 0x07,
  GOMP_MAP_FORCE_DEVICEPTR = 0x08,
  GOMP_MAP_DEVICE_RESIDENT = 0x09,
  GOMP_MAP_LINK = 0x0a,
  GOMP_MAP_IF_PRESENT = 0x0b,
  GOMP_MAP_FIRSTPRIVATE = 0x0c,
  GOMP_MAP_FIRSTPRIVATE_INT = 0x0d,
  GOMP_MAP_USE_DEVICE_PTR = 0x0e,
  GOMP_MAP_ZERO_LEN_ARRAY_SECTION = 0x0f,
  GOMP_MAP_USE_DEVICE_PTR_IF_PRESENT = 0x10,
  GOMP_MAP_ALWAYS_TO = 0x11,
  GOMP_MAP_ALWAYS_FROM = 0x12,
  GOMP_MAP_ALWAYS_TOFROM = 0x13,
  GOMP_MAP_RELEASE = 0x17,
  GOMP_MAP_STRUCT = 0x1c,
  GOMP_MAP_ALWAYS_POINTER = 0x1d,
  GOMP_MAP_POINTER_TO_ZERO_LENGTH_ARRAY_SECTION = 0x1e,
  GOMP_MAP_DELETE_ZERO_LEN_ARRAY_SECTION = 0x1f,
  GOMP_MAP_ATTACH = 0x50,
  GOMP_MAP_DETACH = 0x51,
  GOMP_MAP_ATTACH_ZERO_LENGTH_ARRAY_SECTION = 0x52,
  GOMP_MAP_FORCE_ALLOC = 0x80,
  GOMP_MAP_FORCE_TO = 0x81,
  GOMP_MAP_FORCE_FROM = 0x82,
  GOMP_MAP_FORCE_TOFROM = 0x83,
  GOMP_MAP_FORCE_DETACH = 0xd1
};

/* Added to an OpenMP kind when the compiler, not a clause, asked for the mapping.  */
#define GOMP_MAP_IMPLICIT 0x60

#endif
