/* entry.h - The functions that libgomp calls.  They check, delegate and print errors; any thread may call them.
   An older libgomp ignores those that it does not know, and passes garbage for arguments that it does not know.  */
#pragma once
#include "plugin/device.h"

#define GCN_EXPORT __attribute__ ((visibility ("default")))

union gcn_property_value
{
  const char *text;
  size_t number;
};

/* entry-device.c  */
GCN_EXPORT unsigned GOMP_OFFLOAD_version (void);
GCN_EXPORT const char *GOMP_OFFLOAD_get_name (void);
GCN_EXPORT int GOMP_OFFLOAD_get_type (void);
GCN_EXPORT unsigned GOMP_OFFLOAD_get_caps (void);
GCN_EXPORT int GOMP_OFFLOAD_get_num_devices (unsigned requirements);
GCN_EXPORT const char *GOMP_OFFLOAD_get_uid (int number);
GCN_EXPORT union gcn_property_value GOMP_OFFLOAD_openacc_get_property (int number, int property);
GCN_EXPORT bool GOMP_OFFLOAD_init_device (int number);
GCN_EXPORT bool GOMP_OFFLOAD_fini_device (int number);
GCN_EXPORT int GOMP_OFFLOAD_load_image (int number, unsigned version, const void *descriptor,
                                        struct gcn_address_range **ranges, uint64_t **reverse_table,
                                        const uint64_t *indirect_functions);
GCN_EXPORT bool GOMP_OFFLOAD_unload_image (int number, unsigned version, const void *descriptor);

/* The device with that number, if it is open and this process may use it.  Otherwise print why not, and return NULL. */
struct gcn_device *gcn_entry_device (int number);

/* The same for a call that cannot fail and holds none of libgomp's locks: it ends the program instead.  */
struct gcn_device *gcn_entry_device_or_end (int number);

/* entry-memory.c  */
GCN_EXPORT void *GOMP_OFFLOAD_alloc (int number, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_free (int number, void *address);
GCN_EXPORT bool GOMP_OFFLOAD_host2dev (int number, void *destination, const void *source, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_dev2host (int number, void *destination, const void *source, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_dev2dev (int number, void *destination, const void *source, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_host2dev (int number, void *destination, const void *source, size_t size,
                                                     struct gcn_stream *stream);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_dev2host (int number, void *destination, const void *source, size_t size,
                                                     struct gcn_stream *stream);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_dev2dev (int number, void *destination, const void *source, size_t size,
                                                    struct gcn_stream *stream);
GCN_EXPORT bool GOMP_OFFLOAD_memset (int number, void *destination, int value, size_t size);
GCN_EXPORT int GOMP_OFFLOAD_memcpy2d (int to_device, int from_device, size_t row_size, size_t rows, void *to,
                                      size_t to_x, size_t to_y, size_t to_pitch, const void *from, size_t from_x,
                                      size_t from_y, size_t from_pitch);
GCN_EXPORT int GOMP_OFFLOAD_memcpy3d (int to_device, int from_device, size_t row_size, size_t rows, size_t planes,
                                      void *to, size_t to_x, size_t to_y, size_t to_z, size_t to_pitch, size_t to_rows,
                                      const void *from, size_t from_x, size_t from_y, size_t from_z, size_t from_pitch,
                                      size_t from_rows);

/* entry-shared.c  */
GCN_EXPORT bool GOMP_OFFLOAD_page_locked_host_alloc (void **address, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_page_locked_host_free (void *address);
GCN_EXPORT void *GOMP_OFFLOAD_managed_alloc (int number, size_t size);
GCN_EXPORT bool GOMP_OFFLOAD_managed_free (int number, void *address);
GCN_EXPORT int GOMP_OFFLOAD_is_accessible_ptr (int number, const void *address, size_t size);

/* entry-interop.c  */
struct gcn_interop;
GCN_EXPORT void GOMP_OFFLOAD_interop (struct gcn_interop *object, int number, int action, bool targetsync,
                                      const char *preferences);
GCN_EXPORT intptr_t GOMP_OFFLOAD_get_interop_int (const struct gcn_interop *object, int property, int *outcome);
GCN_EXPORT void *GOMP_OFFLOAD_get_interop_ptr (const struct gcn_interop *object, int property, int *outcome);
GCN_EXPORT const char *GOMP_OFFLOAD_get_interop_str (const struct gcn_interop *object, int property, int *outcome);
GCN_EXPORT const char *GOMP_OFFLOAD_get_interop_type_desc (const struct gcn_interop *object, int property);

/* entry-launch.c  */
GCN_EXPORT bool GOMP_OFFLOAD_can_run (const struct gcn_kernel *kernel);
GCN_EXPORT void GOMP_OFFLOAD_run (int number, const struct gcn_kernel *kernel, void *table, void **args);
GCN_EXPORT void GOMP_OFFLOAD_async_run (int number, const struct gcn_kernel *kernel, void *table, void **args,
                                        void *task);
GCN_EXPORT void GOMP_OFFLOAD_openacc_exec (const struct gcn_kernel *kernel, size_t count, void **host_addresses,
                                           void **device_addresses, const unsigned *dims, void *mapping);
GCN_EXPORT void GOMP_OFFLOAD_openacc_async_exec (const struct gcn_kernel *kernel, size_t count, void **host_addresses,
                                                 void **device_addresses, const unsigned *dims, void *mapping,
                                                 struct gcn_stream *stream);

/* entry-stream.c  */
GCN_EXPORT struct gcn_stream *GOMP_OFFLOAD_openacc_async_construct (int number);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_destruct (struct gcn_stream *stream);
GCN_EXPORT int GOMP_OFFLOAD_openacc_async_test (struct gcn_stream *stream);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_synchronize (struct gcn_stream *stream);
GCN_EXPORT bool GOMP_OFFLOAD_openacc_async_serialize (struct gcn_stream *earlier, struct gcn_stream *later);
GCN_EXPORT void GOMP_OFFLOAD_openacc_async_queue_callback (struct gcn_stream *stream, void (*function) (void *),
                                                           void *data);
GCN_EXPORT void *GOMP_OFFLOAD_openacc_create_thread_data (int number);
GCN_EXPORT void GOMP_OFFLOAD_openacc_destroy_thread_data (void *data);
