/* clauses.h - Turn a directive's clauses into items.  The caller has the turn, but not ITEMS_LOCK.  */
#pragma once
#include "libgomp-shim/check/items.h"

/* Whether libgomp puts a table of the kernel's arguments in front of the directive's items.  */
bool clauses_have_table (const struct directive *directive);

/* Kinds like the directive's, with alignments that make libgomp leave gaps between the items.  They last until this
   thread's next call.  */
unsigned short *clauses_spread (const struct directive *directive, int device);

/* Add the items that libgomp has just mapped.  */
void clauses_add_items (const struct directive *directive, int device);

/* Add that table, at ADDRESS, and the firstprivate copies that it points to.  This one needs ITEMS_LOCK.  */
void clauses_add_arguments (const struct directive *directive, uint64_t address, const uint64_t *table);

/* Call the first before libgomp unmaps, and the second after.  */
void clauses_before_unmapping (const struct directive *directive, int device);
void clauses_after_unmapping (const struct directive *directive, int device);
