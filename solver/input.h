/* input.h - Check the caller's matrix, and bring it to the device.  */
#pragma once
#include "solver/matrix.h"

/* The caller's matrix.  MATRIX is GIVEN itself where that can be read as block CSR, else assembled from it.  */
struct input
{
  struct matrix matrix, given;
  struct merged assembled;
  bool is_assembled, values_on_device, lacks_diagonal;
  int32_t base;
  double *uploaded_values;
};

void input_open (struct context *context, const struct gcnsolve_matrix *matrix, struct input *input);
void input_set_values (struct context *context, struct input *input, const double *values);

/* Fail, naming the row, if a value is not finite or a row is all zeros.  It is slow: call it to explain a failure.  */
void input_diagnose (struct context *context, const struct input *input);
