/* names.h - Name host data after the variable that is it or points to it, from debug information.  One thread at a
   time.  */
#pragma once
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

struct variable
{
  char name[64];         /* Empty if not known.  */
  Dwarf_Die type;        /* Of the data's first element, unless its ADDR is NULL.  */
  uintptr_t start, size; /* Of the whole of which the data is a section; 0 if not known.  */
  bool is_fortran;
};

/* CALLER is a return address on this thread's stack, or NULL.  */
void names_find (const void *caller, const void *data, struct variable *variable);

/* Append to the variable's name the members that lead to OFFSET.  */
void names_add_member (struct variable *variable, size_t offset);

/* A library is being unloaded.  */
void names_forget (void);
