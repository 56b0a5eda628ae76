#include "libgomp-shim/site.h"

#include "common/json-text.h"
#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/registry.h"
#include "libgomp-shim/source.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum
{
  BUCKET_COUNT = 4093
};

/* Readers take no lock, so a call is never freed.  */
struct call
{
  struct call *next;
  const void *_Atomic caller;
  const char *construct;
  struct site *site;
};

/* One line may hold several, through a macro or a template.  */
struct kernel
{
  const char *name;
  struct site *site;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct call *_Atomic buckets[BUCKET_COUNT];
static struct site *_Atomic newest;
static void *sites_by_line, *kernels;

static int
compare_lines (const void *left, const void *right)
{
  const struct site *a = left, *b = right;
  const int order = strcmp (a->path, b->path);
  return order ? order : strcmp (a->construct, b->construct);
}

static char *
make_label (const struct site *site)
{
  /* Without -g the location is a symbol, which in C++ may have any length.  */
  char *plain = shim_format ("%.*s %s", LONGEST_LOCATION, site->location, site->construct);
  json_t *text = gcn_json_text (plain);
  char *label = shim_require (json_dumps (text, JSON_ENCODE_ANY));
  json_decref (text);
  free (plain);
  return label;
}

static struct site *
describe (const void *caller, const char *construct, void (*region) (void *))
{
  struct site *site = shim_allocate (sizeof *site);
  site->construct = construct;
  site->openacc = strncmp (construct, "acc", strlen ("acc")) == 0;
  site->path = caller ? source_location (caller) : shim_format ("?");
  site->location = basename (site->path);
  site->label = make_label (site);
  if (region)
    {
      site->kernel = source_symbol ((const void *)region);
      site->has_gcn_code = registry_has_region (region, acc_device_radeon);
      site->has_nvidia_code = registry_has_region (region, acc_device_nvidia);
    }
  return site;
}

static void
discard (struct site *site)
{
  free ((void *)site->path);
  free ((void *)site->label);
  free (site);
}

static int
compare_kernels (const void *left, const void *right)
{
  return strcmp (((const struct kernel *)left)->name, ((const struct kernel *)right)->name);
}

static void
add_kernel (const char *name, struct site *site)
{
  struct kernel *kernel = shim_allocate (sizeof *kernel);
  *kernel = (struct kernel){ name, site };
  struct kernel **known = shim_require (tsearch (kernel, &kernels, compare_kernels));
  (*known)->site = site;
  if (*known != kernel)
    free (kernel);
}

struct site *
site_of_kernel (const char *kernel)
{
  pthread_mutex_lock (&lock);
  struct kernel **known = tfind (&(struct kernel){ kernel, NULL }, &kernels, compare_kernels);
  struct site *site = known ? (*known)->site : NULL;
  pthread_mutex_unlock (&lock);
  return site;
}

struct site *
site_get (const void *caller, const char *construct, void (*region) (void *))
{
  struct call *_Atomic *bucket = &buckets[(uintptr_t)caller % BUCKET_COUNT];
  for (const struct call *call = *bucket; call; call = call->next)
    if (call->caller == caller && call->construct == construct)
      return call->site;

  struct site *site = describe (caller, construct, region);
  struct call *call = shim_allocate (sizeof *call);
  pthread_mutex_lock (&lock);
  const char *kernel = site->kernel;
  struct site **known = tsearch (site, &sites_by_line, compare_lines);
  if (known && *known != site)
    {
      discard (site);
      site = *known;
    }
  else
    {
      site->next = newest;
      newest = site;
    }
  if (kernel)
    add_kernel (kernel, site);
  *call = (struct call){ *bucket, caller, construct, site };
  *bucket = call;
  pthread_mutex_unlock (&lock);
  return site;
}

struct site *
sites_first (void)
{
  return newest;
}

void
sites_forget_addresses (void)
{
  if (!newest)
    return;
  /* No call returns to this address.  */
  const void *const nowhere = &sites_by_line;
  for (size_t i = 0; i < BUCKET_COUNT; i++)
    for (struct call *call = buckets[i]; call; call = call->next)
      if (call->caller)
        call->caller = nowhere;
}
