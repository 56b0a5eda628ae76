#include "testsuite/hsa/client.h"

hsa_agent_t cpu, gpus[16];
unsigned gpu_count;
const char *case_argument;

static struct
{
  const char *name;
  void (*run) (void);
} cases[128];
static size_t case_count;
static bool fault_is_expected;

void
add_case (const char *name, void (*run) (void))
{
  CHECK (case_count < sizeof cases / sizeof *cases);
  cases[case_count].name = name;
  cases[case_count++].run = run;
}

static hsa_status_t
note_agent (hsa_agent_t agent, void *unused)
{
  (void)unused;
  hsa_device_type_t type;
  OK (hsa_agent_get_info (agent, HSA_AGENT_INFO_DEVICE, &type));
  *(type == HSA_DEVICE_TYPE_GPU ? &gpus[gpu_count++] : &cpu) = agent;
  return HSA_STATUS_SUCCESS;
}

void
start_runtime (void)
{
  gpu_count = 0;
  OK (hsa_init ());
  OK (hsa_iterate_agents (note_agent, NULL));
}

struct pool_search
{
  uint32_t flag;
  hsa_amd_memory_pool_t pool;
};

static hsa_status_t
match_pool (hsa_amd_memory_pool_t pool, void *data)
{
  struct pool_search *search = data;
  uint32_t flags;
  OK (hsa_amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
  search->pool = pool;
  return flags & search->flag ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

hsa_amd_memory_pool_t
pool_of (hsa_agent_t agent, uint32_t flag)
{
  struct pool_search search = { .flag = flag };
  CHECK (hsa_amd_agent_iterate_memory_pools (agent, match_pool, &search) == HSA_STATUS_INFO_BREAK);
  return search.pool;
}

void *
allocate (hsa_agent_t owner, size_t size)
{
  void *block;
  OK (hsa_amd_memory_pool_allocate (pool_of (owner, owner.handle == cpu.handle ? FINE : COARSE), size, 0, &block));
  return block;
}

void *
allocate_shared (size_t size)
{
  void *block = allocate (cpu, size);
  OK (hsa_amd_agents_allow_access (gpu_count, gpus, NULL, block));
  return memset (block, 0, size);
}

hsa_signal_t
new_signal (hsa_signal_value_t value)
{
  hsa_signal_t signal;
  OK (hsa_signal_create (value, 0, NULL, &signal));
  return signal;
}

void
await_zero (hsa_signal_t signal)
{
  while (hsa_signal_wait_scacquire (signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) != 0)
    continue;
}

void
check_pending (hsa_signal_t signal)
{
  usleep (30000);
  CHECK (hsa_signal_load_scacquire (signal) == 1);
}

void
copy_and_wait (void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t size)
{
  const hsa_signal_t done = new_signal (1);
  OK (hsa_amd_memory_async_copy (to, to_agent, from, from_agent, size, 0, NULL, done));
  await_zero (done);
  OK (hsa_signal_destroy (done));
}

static hsa_status_t
on_fault (const hsa_amd_event_t *event, void *address)
{
  _exit (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT
         || event->memory_fault.virtual_address != (uintptr_t)address);
}

void
expect_fault (const void *address)
{
  OK (hsa_amd_register_system_event_handler (on_fault, (void *)address));
  fault_is_expected = true;
}

hsa_queue_t *
new_queue (void (*on_error) (hsa_status_t, hsa_queue_t *, void *))
{
  hsa_queue_t *queue;
  OK (hsa_queue_create (gpus[0], 64, HSA_QUEUE_TYPE_MULTI, on_error, NULL, UINT32_MAX, UINT32_MAX, &queue));
  return queue;
}

uint64_t
reserve (hsa_queue_t *queue)
{
  const uint64_t index = hsa_queue_add_write_index_scacq_screl (queue, 1);
  while (index - hsa_queue_load_read_index_scacquire (queue) >= queue->size)
    usleep (50);
  return index;
}

void
publish (hsa_queue_t *queue, uint64_t index, const void *packet)
{
  uint32_t *slot = (uint32_t *)queue->base_address + index % queue->size * 16, first;
  memcpy (&first, packet, sizeof first);
  memcpy (slot + 1, (const char *)packet + sizeof first, 15 * sizeof first);
  __atomic_store_n (slot, first, __ATOMIC_RELEASE);
  hsa_signal_store_screlease (queue->doorbell_signal, (hsa_signal_value_t)index);
}

void
submit (hsa_queue_t *queue, const void *packet)
{
  publish (queue, reserve (queue), packet);
}

hsa_kernel_dispatch_packet_t
kernel_packet (const uint32_t *code, size_t size, hsa_signal_t done)
{
  uint32_t *descriptor = allocate_shared (4096);
  descriptor[4] = 256;     /* The offset of the code.  */
  descriptor[12] = 1 << 6; /* 4 VGPRs and 16 SGPRs.  */
  descriptor[13] = 2 << 1; /* Two of them are preloaded,  */
  descriptor[14] = 1 << 3; /* with the address of the arguments.  */
  memcpy (descriptor + 64, code, size);
  return (hsa_kernel_dispatch_packet_t){ .header = HSA_PACKET_TYPE_KERNEL_DISPATCH,
                                         .setup = 1,
                                         .workgroup_size_x = 1,
                                         .workgroup_size_y = 1,
                                         .workgroup_size_z = 1,
                                         .grid_size_x = 1,
                                         .grid_size_y = 1,
                                         .grid_size_z = 1,
                                         .kernel_object = (uintptr_t)descriptor,
                                         .kernarg_address = descriptor + 32,
                                         .completion_signal = done };
}

hsa_kernel_dispatch_packet_t
relay_packet (const uint32_t *from, uint32_t *to, hsa_signal_t done)
{
  static const uint32_t code[] = {
    0xc00a0100, 0x00000000, /* s_load_dwordx4 s[4:7], s[0:1], 0 */
    0xbf8cc07f,             /* s_waitcnt lgkmcnt(0) */
    0x7e000280,             /* v_mov_b32 v0, 0 */
    0xdc518000, 0x01040000, /* again: global_load_dword v1, v0, s[4:5] glc */
    0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
    0x7d940280,             /* v_cmp_eq_u32 vcc, 0, v1 */
    0xbf87fffb,             /* s_cbranch_vccnz again */
    0xdc718000, 0x00060100, /* global_store_dword v0, v1, s[6:7] glc */
    0xbf810000,             /* s_endpgm */
  };
  const hsa_kernel_dispatch_packet_t packet = kernel_packet (code, sizeof code, done);
  memcpy (packet.kernarg_address, (const void *[]){ from, to }, 2 * sizeof from);
  return packet;
}

uint32_t
random_below (uint32_t limit)
{
  return (uint32_t)random () % limit;
}

int
main (int argc, char **argv)
{
  srandom (getenv ("SEED") ? (unsigned)atoi (getenv ("SEED")) : 1);
  for (size_t i = 0; argc > 1 && i < case_count; i++)
    if (strcmp (argv[1], cases[i].name) == 0)
      {
        case_argument = argv[2];
        start_runtime ();
        cases[i].run ();
        CHECK (!fault_is_expected);
        OK (hsa_shut_down ());
        return 0;
      }
  fputs ("usage: hsa-client CASE [ARGUMENT]\n", stderr);
  return 2;
}
