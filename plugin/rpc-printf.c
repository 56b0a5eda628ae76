/* The wave sends its format, is told how many bytes of arguments that takes, and sends those.  Then it sends each
   string that it is asked for.  */
#include "plugin/rpc-printf.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_STARS 2
#define LONGEST_FIELD 40

struct conversion
{
  const char *start, *end;
  int field_length; /* Of the percent sign, flags, width and precision.  */
  unsigned stars;
  const char *modifier; /* For the host's printf.  */
  char letter;
  size_t size; /* Of its argument; 0 if it takes none, or is not understood.  */
};

/* One lane's printf, which pauses at each string.  */
struct printing
{
  const char *format, *arguments;
  size_t offset;
  bool packed;
  struct conversion conversion;
  int32_t stars[MAX_STARS];
  FILE *out;
  char *text;
  size_t length;
};

/* The width of an integer, by the length modifier at *CURSOR.  */
static unsigned long
parse_modifier (const char **cursor)
{
  const char *modifier = *cursor;
  if (*modifier == 'w')
    return strtoul (modifier + (modifier[1] == 'f' ? 2 : 1), (char **)cursor, 10);
  *cursor += strspn (modifier, "hlLjzt");
  return *cursor == modifier ? 32 : *modifier != 'h' ? 64 : modifier[1] == 'h' ? 8 : 16;
}

static struct conversion
parse_conversion (const char *start)
{
  const char *cursor = start + 1 + strspn (start + 1, "-+ #.*0123456789");
  struct conversion conversion = { .start = start, .field_length = (int)(cursor - start), .modifier = "" };
  for (const char *c = start; c < cursor; c++)
    conversion.stars += *c == '*';
  const unsigned long bits = parse_modifier (&cursor);
  conversion.letter = *cursor;
  conversion.end = cursor + (*cursor != '\0');
  if (!*cursor || conversion.stars > MAX_STARS || conversion.field_length > LONGEST_FIELD)
    return conversion;
  if (strchr ("diuoxXbB", *cursor))
    {
      conversion.modifier = bits > 32 ? "ll" : bits > 16 ? "" : bits > 8 ? "h" : "hh";
      conversion.size = bits > 32 ? sizeof (uint64_t) : sizeof (uint32_t);
    }
  else /* The device's long double is a double.  */
    conversion.size = *cursor == 'c' ? sizeof (uint32_t) : strchr ("aAeEfFgGspn", *cursor) ? sizeof (uint64_t) : 0;
  return conversion;
}

static uint64_t
take_argument (struct printing *printing, size_t size)
{
  uint64_t value = 0;
  if (!printing->packed)
    printing->offset = roundup (printing->offset, size);
  if (printing->arguments)
    memcpy (&value, printing->arguments + printing->offset, size);
  printing->offset += size;
  return value;
}

static uint64_t
take_arguments (struct printing *printing, const struct conversion *conversion)
{
  if (conversion->size == 0)
    return 0;
  for (unsigned i = 0; i < conversion->stars; i++)
    printing->stars[i] = (int32_t)take_argument (printing, sizeof (int32_t));
  return take_argument (printing, conversion->size);
}

static size_t
size_of_arguments (const char *format, bool packed)
{
  struct printing counting = { .packed = packed };
  for (const char *start; (start = strchr (format, '%'));)
    {
      const struct conversion conversion = parse_conversion (start);
      take_arguments (&counting, &conversion);
      format = conversion.end;
    }
  return counting.offset;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#define PRINT(value)                                                                                                   \
  (conversion->stars == 0   ? fprintf (printing->out, format, value)                                                   \
   : conversion->stars == 1 ? fprintf (printing->out, format, printing->stars[0], value)                               \
                            : fprintf (printing->out, format, printing->stars[0], printing->stars[1], value))

/* For a string, VALUE is its address on the host.  */
static void
print_value (const struct printing *printing, uint64_t value)
{
  const struct conversion *conversion = &printing->conversion;
  char format[LONGEST_FIELD + sizeof "lld"];
  snprintf (format, sizeof format, "%.*s%s%c", conversion->field_length, conversion->start, conversion->modifier,
            conversion->letter);
  double real;
  memcpy (&real, &value, sizeof real);
  if (conversion->letter == '%')
    fputc ('%', printing->out);
  else if (conversion->size == 0 || conversion->letter == 'n')
    fwrite (conversion->start, 1, conversion->end - conversion->start, printing->out);
  else if (strchr ("aAeEfFgG", conversion->letter))
    PRINT (real);
  else if (strchr ("sp", conversion->letter))
    PRINT ((void *)value);
  else if (conversion->size == sizeof (uint32_t))
    PRINT ((uint32_t)value);
  else
    PRINT (value);
}

/* Print up to the next string, and return its address on the device; or 0 at the end.  */
static uint64_t
print_until_string (struct printing *printing)
{
  while (*printing->format)
    {
      const char *start = strchrnul (printing->format, '%');
      fwrite (printing->format, 1, start - printing->format, printing->out);
      printing->format = start;
      if (!*start)
        break;
      printing->conversion = parse_conversion (start);
      printing->format = printing->conversion.end;
      const uint64_t value = take_arguments (printing, &printing->conversion);
      if (printing->conversion.letter == 's' && value)
        return value;
      print_value (printing, value);
    }
  return 0;
}

/* False if no lane has another string.  */
static bool
print_one_string (struct gcn_rpc_port *port, struct printing *printings)
{
  uint64_t wanted[GCN_LANES] = { 0 }, any = 0;
  gcn_rpc_hold (port);
  GCN_EACH_LANE (lane, port)
    any |= port->packet[lane][1] = wanted[lane] = print_until_string (&printings[lane]);
  if (!any)
    return false;
  gcn_rpc_send (port);
  struct gcn_rpc_blocks strings = { 0 };
  gcn_rpc_receive_blocks (port, &strings);
  GCN_EACH_LANE (lane, port)
    if (wanted[lane])
      print_value (&printings[lane], (uintptr_t)strings.data[lane]);
  gcn_rpc_blocks_clear (&strings);
  return true;
}

static int64_t
finish (struct printing *printing, FILE *stream)
{
  const bool written
      = fclose (printing->out) == 0 && fwrite (printing->text, 1, printing->length, stream) == printing->length;
  free (printing->text);
  return written ? (int64_t)printing->length : -1;
}

void
gcn_rpc_printf (struct gcn_rpc_port *port, FILE *const *streams, bool packed)
{
  struct gcn_rpc_blocks formats = { 0 }, arguments = { 0 };
  uint64_t sizes[GCN_LANES] = { 0 };
  gcn_rpc_receive_blocks (port, &formats);
  GCN_EACH_LANE (lane, port)
    port->packet[lane][0] = sizes[lane] = size_of_arguments (formats.data[lane], packed);
  gcn_rpc_send (port);
  gcn_rpc_receive_blocks (port, &arguments);

  struct printing printings[GCN_LANES];
  GCN_EACH_LANE (lane, port)
    {
      struct printing *printing = &printings[lane];
      *printing
          = (struct printing){ .format = formats.data[lane], .arguments = arguments.data[lane], .packed = packed };
      if (arguments.sizes[lane] < sizes[lane])
        gcn_rpc_refuse ("sent printf fewer arguments than its format takes");
      if (!(printing->out = open_memstream (&printing->text, &printing->length)))
        gcn_rpc_refuse ("prints more than the host has memory for");
    }
  while (print_one_string (port, printings))
    ;
  GCN_EACH_LANE (lane, port)
    port->packet[lane][0] = finish (&printings[lane], streams[lane]);
  gcn_rpc_send (port);
  gcn_rpc_blocks_clear (&formats);
  gcn_rpc_blocks_clear (&arguments);
}
