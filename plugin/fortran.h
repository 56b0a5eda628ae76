/* fortran.h - Fortran buffers what the host prints to a file, apart from stdio, so a kernel's lines would overtake it.
 */
#pragma once

/* Write that out, if the program has Fortran's library.  It gives up after a second.  Thread-safe.  */
void gcn_fortran_flush (void);
