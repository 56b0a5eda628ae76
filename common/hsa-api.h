/* hsa-api.h - The HSA declarations, wherever this system keeps them.  */
#pragma once

#ifdef HAVE_HSA_HSA_H
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#else
#include <hsa.h>
#include <hsa_ext_amd.h>
#endif
