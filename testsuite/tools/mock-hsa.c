/* An HSA runtime that only lists GPUs: those named in MOCK_GPUS, separated by commas.  "fail" and "crash" do that.  */
#include "common/hsa-api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hsa_status_t
hsa_init (void)
{
  if (strcmp (getenv ("MOCK_GPUS"), "crash") == 0)
    abort ();
  return strcmp (getenv ("MOCK_GPUS"), "fail") == 0 ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_shut_down (void)
{
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_status_string (hsa_status_t status, const char **text)
{
  (void)status;
  *text = "mock failure";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_iterate_agents (hsa_status_t (*visit) (hsa_agent_t, void *), void *data)
{
  for (const char *name = getenv ("MOCK_GPUS"); *name; name += strspn (name, ","))
    {
      visit ((hsa_agent_t){ (uintptr_t)name }, data);
      name += strcspn (name, ",");
    }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_agent_get_info (hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
  const char *name = (const char *)agent.handle;
  if (attribute == HSA_AGENT_INFO_DEVICE)
    *(hsa_device_type_t *)value = HSA_DEVICE_TYPE_GPU;
  else if (attribute == HSA_AGENT_INFO_NAME)
    sprintf (value, "%.*s", (int)strcspn (name, ","), name);
  else if ((int)attribute == HSA_AMD_AGENT_INFO_PRODUCT_NAME)
    sprintf (value, "Mock \"Radeon\"");
  else
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return HSA_STATUS_SUCCESS;
}
