/* rank.h - The MPI rank of this process, as its launcher states it in the environment.  */
#pragma once

/* Both are -1 outside an MPI job.  */
int gcn_world_rank (void);
int gcn_local_rank (void); /* Among the ranks on this machine.  */
