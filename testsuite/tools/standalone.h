/* What the freestanding programs need of Clang.  The linter reads them as host code.  */
#pragma once
#define VISIBLE __attribute__ ((visibility ("protected")))

#ifdef __AMDGCN__
#define KERNEL __attribute__ ((amdgpu_kernel)) VISIBLE
#define GROUP __builtin_amdgcn_workgroup_id_x ()
#define THREAD __builtin_amdgcn_workitem_id_x ()
#define BALLOT __builtin_amdgcn_ballot_w64
#else
#define KERNEL
#define GROUP 0
#define THREAD 0
#define BALLOT(condition) (condition)
#endif
