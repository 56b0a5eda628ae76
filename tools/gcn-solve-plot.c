/* gcn-solve-plot.c - The convergence history as SVG.  */
#include "tools/gcn-solve.h"

#include <math.h>

enum
{
  WIDTH = 720,
  HEIGHT = 440,
  LEFT = 70,
  RIGHT = WIDTH - 25,
  TOP = 60,
  BOTTOM = HEIGHT - 50,
  MOST_TICKS = 12
};

struct axes
{
  double iterations;
  int lowest, highest; /* Powers of ten.  */
};

static double
x_of (const struct axes *axes, double iteration)
{
  return LEFT + (RIGHT - LEFT) * iteration / axes->iterations;
}

static double
y_of (const struct axes *axes, double residual)
{
  const double power = fmin (fmax (log10 (residual), axes->lowest), axes->highest);
  return TOP + (BOTTOM - TOP) * (axes->highest - power) / (axes->highest - axes->lowest);
}

static struct axes
fit_axes (const struct report *report)
{
  double low = report->request->options.rtol, high = 1;
  for (size_t i = 0; i < report->history.count; i++)
    {
      const double residual = report->history.points[i].residual;
      low = residual > 0 ? fmin (low, residual) : low;
      high = isfinite (residual) ? fmax (high, residual) : high;
    }
  return (struct axes){ fmax (report->result.iterations, 1), (int)floor (log10 (low)), (int)ceil (log10 (high)) };
}

static void
draw_axes (FILE *out, const struct axes *axes)
{
  for (int power = axes->highest; power >= axes->lowest; power -= (axes->highest - axes->lowest) / MOST_TICKS + 1)
    {
      const double y = y_of (axes, pow (10, power));
      fprintf (out, "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>1e%d</text>\n", LEFT,
               y, RIGHT, LEFT - 6, y + 4, power);
    }
  int64_t step = 1;
  for (int i = 0; axes->iterations > (double)(step * MOST_TICKS); i++)
    step = i % 3 == 1 ? step * 5 / 2 : step * 2;
  for (int64_t tick = 0; (double)tick <= axes->iterations; tick += step)
    fprintf (out, "<text x='%.1f' y='%d' text-anchor='middle'>%d</text>\n", x_of (axes, (double)tick), BOTTOM + 18,
             (int)tick);
  fprintf (out, "<path d='M%d %dV%dH%d' fill='none' stroke='black'/>\n", LEFT, TOP, BOTTOM, RIGHT);
  fprintf (out, "<text x='%d' y='%d' text-anchor='middle'>iteration</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 12);
  fprintf (out, "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>relative residual</text>\n",
           (TOP + BOTTOM) / 2);
}

static void
draw_title (FILE *out, const struct report *report)
{
  const struct gcnsolve_result *result = &report->result;
  char *name = printable (report->request->matrix);
  fprintf (out, "<text x='%d' y='24' font-size='15'>", LEFT);
  for (const char *c = name; *c; c++)
    fprintf (out, *c == '<' || *c == '>' || *c == '&' ? "&#%d;" : "%c", *c);
  free (name);
  fprintf (out, ": %s%s%s, %s</text>\n", gcnsolve_method_names[result->method], result->preconditioner ? " + " : "",
           result->preconditioner ? gcnsolve_preconditioner_names[result->preconditioner] : "",
           result->status ? "not converged" : "converged");
  fprintf (out,
           "<text x='%d' y='44' fill='#555'>line: estimated; dots: recomputed in double precision; dashes: "
           "tolerance</text>\n",
           LEFT);
}

void
write_plot (FILE *out, const struct report *report)
{
  const struct axes axes = fit_axes (report);
  const struct point *points = report->history.points, *end = points + report->history.count;
  fprintf (out,
           "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>\n"
           "<rect width='100%%' height='100%%' fill='white'/>\n",
           WIDTH, HEIGHT);
  draw_title (out, report);
  draw_axes (out, &axes);
  fprintf (out, "<path d='M%d %.1fH%d' stroke='#555' stroke-dasharray='6 4'/>\n", LEFT,
           y_of (&axes, report->request->options.rtol), RIGHT);
  fprintf (out, "<polyline fill='none' stroke='#1f6fb2' stroke-width='1.5' points='%d,%.1f", LEFT, y_of (&axes, 1));
  for (const struct point *point = points; point < end; point++)
    fprintf (out, " %.1f,%.1f", x_of (&axes, point->iteration), y_of (&axes, point->residual));
  fputs ("'/>\n", out);
  for (const struct point *point = points; point < end; point++)
    if (point->is_recomputed)
      fprintf (out, "<circle cx='%.1f' cy='%.1f' r='3.5' fill='#c8401e'/>\n", x_of (&axes, point->iteration),
               y_of (&axes, point->residual));
  fputs ("</svg>\n", out);
}
