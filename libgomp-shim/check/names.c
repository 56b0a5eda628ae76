#include "libgomp-shim/check/names.h"

#include "libgomp-shim/check/items.h"
#include "libgomp-shim/source.h"

#include <dwarf.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

#define MAX_HEAP_BLOCK (UINT64_C (1) << 40)

enum
{
  REGISTERS = 16,
  /* In x86-64's numbering: rbx, rbp and r12 to r15.  */
  PRESERVED_REGISTERS = 0xf048,
  STACK_POINTER = 7,
  MAX_MEMBER_DEPTH = 2
};

/* A variable that is visible at a call, and the single operation that locates it.  */
struct candidate
{
  struct candidate *next;
  const char *name;
  Dwarf_Die type;
  Dwarf_Op where;
  bool is_value, is_indirect; /* The operation gives the variable's value; or where its address is kept.  */
};

struct call
{
  const void *caller;
  struct candidate *candidates;
  bool is_fortran;
};

struct frame
{
  const void *caller;
  uintptr_t base, registers[REGISTERS];
  bool found;
};

static void *calls;

static int
compare_calls (const void *left, const void *right)
{
  const uintptr_t a = (uintptr_t)((const struct call *)left)->caller;
  const uintptr_t b = (uintptr_t)((const struct call *)right)->caller;
  return (a > b) - (a < b);
}

static bool
type_of (Dwarf_Die *die, Dwarf_Die *type)
{
  Dwarf_Attribute attribute;
  return dwarf_formref_die (dwarf_attr_integrate (die, DW_AT_type, &attribute), type)
         && dwarf_peel_type (type, type) == 0;
}

static void
add_candidate (struct candidate ***tail, Dwarf_Die *die, Dwarf_Addr pc, Dwarf_Addr bias, bool in_scope)
{
  struct candidate candidate = { .name = dwarf_diename (die) };
  Dwarf_Attribute location;
  Dwarf_Op *ops;
  size_t count;
  if (!candidate.name || candidate.name[0] == '.' || !type_of (die, &candidate.type)
      || dwarf_getlocation_addr (dwarf_attr (die, DW_AT_location, &location), pc, &ops, &count, 1) != 1 || count == 0
      || (!in_scope && ops[0].atom != DW_OP_addr))
    return;
  candidate.where = ops[0];
  candidate.where.number += ops[0].atom == DW_OP_addr ? bias : 0;
  candidate.is_indirect = count == 2 && ops[1].atom == DW_OP_deref;
  candidate.is_value = count == 2 && ops[1].atom == DW_OP_stack_value;
  if (count != 1U + candidate.is_indirect + candidate.is_value)
    return;
  **tail = memcpy (shim_allocate (sizeof candidate), &candidate, sizeof candidate);
  *tail = &(**tail)->next;
}

/* Inner scopes come first.  Static variables are taken from all scopes, as those of an inlined function lie apart.  */
static void
/* NOLINTNEXTLINE(misc-no-recursion) */
collect (struct candidate ***tail, Dwarf_Die *scope, Dwarf_Addr pc, Dwarf_Addr bias)
{
  Dwarf_Die child;
  for (int end = dwarf_child (scope, &child); !end; end = dwarf_siblingof (&child, &child))
    collect (tail, &child, pc, bias);
  const bool in_scope = dwarf_haspc (scope, pc) > 0;
  for (int end = dwarf_child (scope, &child); !end; end = dwarf_siblingof (&child, &child))
    if (dwarf_tag (&child) == DW_TAG_variable || dwarf_tag (&child) == DW_TAG_formal_parameter)
      add_candidate (tail, &child, pc, bias, in_scope);
}

static const struct call *
call_at (const void *caller)
{
  struct call **known = tfind (&(struct call){ .caller = caller }, &calls, compare_calls);
  if (known)
    return *known;
  struct call *call = shim_allocate (sizeof *call);
  call->caller = caller;
  Dwarf_Addr bias;
  Dwarf_Die *unit = source_unit ((const char *)caller - 1, &bias);
  struct candidate **tail = &call->candidates;
  if (unit)
    {
      const int language = dwarf_srclang (unit);
      call->is_fortran = language == DW_LANG_Fortran08 || language == DW_LANG_Fortran95;
      collect (&tail, unit, (uintptr_t)caller - 1 - bias, bias);
    }
  tsearch (call, &calls, compare_calls);
  return call;
}

static void
free_call (void *call)
{
  for (struct candidate *candidate = ((struct call *)call)->candidates, *next; candidate; candidate = next)
    {
      next = candidate->next;
      free (candidate);
    }
  free (call);
}

void
names_forget (void)
{
  tdestroy (calls, free_call);
  calls = NULL;
}

/* What the unwinder gives as a frame's CFA is its stack pointer, and so the base of the frame that it called.  */
static _Unwind_Reason_Code
visit_frame (struct _Unwind_Context *context, void *data)
{
  struct frame *frame = data;
  if (frame->found)
    {
      frame->base = _Unwind_GetCFA (context);
      return _URC_END_OF_STACK;
    }
  frame->found = _Unwind_GetIP (context) == (uintptr_t)frame->caller;
#ifdef __x86_64__
  for (int i = 0; frame->found && i < REGISTERS; i++)
    frame->registers[i] = PRESERVED_REGISTERS >> i & 1 ? _Unwind_GetGR (context, i)
                          : i == STACK_POINTER         ? _Unwind_GetCFA (context)
                                                       : 0;
#endif
  return _URC_NO_REASON;
}

/* 0 unless ADDRESS can be read, as a pointer may be unset, or lead to the device.  */
static uintptr_t
word_at (uintptr_t address)
{
  uintptr_t word = 0;
  void *host = (void *)address; /* NOLINT(performance-no-int-to-ptr): from debug information.  */
  const struct iovec to = { &word, sizeof word }, from = { host, sizeof word };
  return address && process_vm_readv (getpid (), &to, 1, &from, 1, 0) == sizeof word ? word : 0;
}

static bool
is_pointer (Dwarf_Die *type)
{
  return dwarf_tag (type) == DW_TAG_pointer_type || dwarf_tag (type) == DW_TAG_reference_type;
}

static bool
is_structure (Dwarf_Die *type)
{
  return dwarf_tag (type) == DW_TAG_structure_type || dwarf_tag (type) == DW_TAG_class_type;
}

static Dwarf_Word
member_offset (Dwarf_Die *member)
{
  Dwarf_Attribute attribute;
  Dwarf_Word offset;
  return dwarf_tag (member) == DW_TAG_member
                 && dwarf_formudata (dwarf_attr (member, DW_AT_data_member_location, &attribute), &offset) == 0
             ? offset
             : UINT64_MAX;
}

static void
append (struct variable *variable, const char *name)
{
  const size_t length = strlen (variable->name);
  snprintf (variable->name + length, sizeof variable->name - length, "%s%s",
            !length                ? ""
            : variable->is_fortran ? "%"
                                   : ".",
            name ?: "?");
}

/* The size that glibc's malloc has put before the block at POINTER, or 0 if that does not look like one.  */
static uintptr_t
heap_size (uintptr_t pointer)
{
  enum
  {
    ALIGNMENT = 16,
    FLAGS = 7
  };
  const uintptr_t size = pointer % ALIGNMENT ? 0 : word_at (pointer - sizeof pointer) & ~(uintptr_t)FLAGS;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): from debug information.  */
  const char *start = (const char *)pointer;
  return size && size % ALIGNMENT == 0 && size < MAX_HEAP_BLOCK && host_is_readable (start, size - ALIGNMENT)
             ? size - ALIGNMENT
             : 0;
}

static bool
take (struct variable *variable, const Dwarf_Die *type, uintptr_t start, uintptr_t size)
{
  variable->start = start;
  variable->size = size;
  variable->type = type ? *type : (Dwarf_Die){ 0 };
  while (variable->type.addr && dwarf_tag (&variable->type) == DW_TAG_array_type)
    if (!type_of (&variable->type, &variable->type))
      variable->type.addr = NULL;
  return true;
}

/* Whether DATA is, or is reached from, the object of TYPE at ADDRESS or, if that is 0, with VALUE.  */
static bool
/* NOLINTNEXTLINE(misc-no-recursion) */
leads_to (Dwarf_Die *type, uintptr_t address, uintptr_t value, uintptr_t data, struct variable *variable, int depth)
{
  Dwarf_Word size = 1;
  Dwarf_Die inner, member;
  const bool is_descriptor = dwarf_hasattr (type, DW_AT_data_location);
  if (is_descriptor || dwarf_aggregate_size (type, &size) != 0)
    size = 1;
  if (address && data - address < size)
    return take (variable, data == address && !is_descriptor ? type : NULL, address, size);
  if (is_descriptor || is_pointer (type))
    {
      value = address ? word_at (address) : value;
      const bool typed = type_of (type, &inner);
      if (value && value <= data && data - value < MAX_HEAP_BLOCK
          && (value == data || data - value < heap_size (value)))
        return take (variable, value == data && typed ? &inner : NULL, value, heap_size (value));
      return value && typed && depth == 0 && is_structure (&inner) && leads_to (&inner, value, 0, data, variable, 1);
    }
  if (!address || !is_structure (type) || depth >= MAX_MEMBER_DEPTH)
    return false;
  const size_t length = strlen (variable->name);
  for (int end = dwarf_child (type, &member); !end; end = dwarf_siblingof (&member, &member))
    if (member_offset (&member) != UINT64_MAX && type_of (&member, &inner))
      {
        append (variable, dwarf_diename (&member));
        if (leads_to (&inner, address + member_offset (&member), 0, data, variable, depth + 1))
          return true;
        variable->name[length] = '\0';
      }
  return false;
}

static bool
matches (struct candidate *candidate, const struct frame *frame, uintptr_t data, struct variable *variable)
{
  const unsigned atom = candidate->where.atom, in = atom - DW_OP_reg0, from = atom - DW_OP_breg0;
  uintptr_t result = atom == DW_OP_addr                           ? candidate->where.number
                     : atom == DW_OP_fbreg && frame->base         ? frame->base + candidate->where.number
                     : in < REGISTERS                             ? frame->registers[in]
                     : from < REGISTERS && frame->registers[from] ? frame->registers[from] + candidate->where.number
                                                                  : 0;
  result = candidate->is_indirect ? word_at (result) : result;
  const bool is_value = candidate->is_value || in < REGISTERS;
  variable->name[0] = '\0';
  append (variable, candidate->name);
  return result && leads_to (&candidate->type, is_value ? 0 : result, result, data, variable, 0);
}

void
names_find (const void *caller, const void *data, struct variable *variable)
{
  const struct call *call = caller ? call_at (caller) : NULL;
  *variable = (struct variable){ .is_fortran = call && call->is_fortran };
  struct frame frame = { .caller = caller };
  if (call && call->candidates)
    _Unwind_Backtrace (visit_frame, &frame);
  for (struct candidate *candidate = call ? call->candidates : NULL; candidate; candidate = candidate->next)
    if (matches (candidate, &frame, (uintptr_t)data, variable))
      return;

  variable->name[0] = '\0';
  char *symbol = source_symbol (data), *in_module = symbol ? strstr (symbol, "_MOD_") : NULL;
  if (symbol)
    append (variable, strtok_r (in_module ? in_module + strlen ("_MOD_") : symbol, ".", &in_module));
  free (symbol);
}

void
names_add_member (struct variable *variable, size_t offset)
{
  Dwarf_Word size;
  while (variable->type.addr && is_structure (&variable->type) && dwarf_aggregate_size (&variable->type, &size) == 0
         && size > 0)
    {
      Dwarf_Die member, last = { 0 }, type;
      offset %= size;
      for (int end = dwarf_child (&variable->type, &member); !end; end = dwarf_siblingof (&member, &member))
        if (member_offset (&member) <= offset)
          last = member;
      if (!last.addr || !type_of (&last, &type))
        return;
      append (variable, dwarf_diename (&last));
      offset -= member_offset (&last);
      variable->type = type;
    }
}
