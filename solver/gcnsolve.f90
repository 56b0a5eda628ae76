! gcnsolve.f90 - The Fortran interface of libgcnsolve.  gcnsolve.h describes what each option means.
!
! A matrix is three arrays: offsets (integers of 4 or 8 bytes), columns, and values.  Values of shape (m, m, blocks)
! make it block CSR; a flat array makes it scalar CSR.  Vectors may have any shape, such as (m, nodes).
module gcnsolve
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: gcnsolve_solve, gcnsolve_create, gcnsolve_update, gcnsolve_set_tolerance, gcnsolve_apply, gcnsolve_destroy

  integer, parameter, public :: gcnsolve_ok = 0, gcnsolve_not_converged = 1, gcnsolve_bad_input = 2, &
    gcnsolve_singular = 3, gcnsolve_out_of_memory = 4, gcnsolve_no_device = 5
  integer, parameter, public :: gcnsolve_auto = 0
  integer, parameter, public :: gcnsolve_api_acc = 1, gcnsolve_api_omp = 2, gcnsolve_api_host = 3
  integer, parameter, public :: gcnsolve_cg = 1, gcnsolve_bicgstab = 2, gcnsolve_gmres = 3, gcnsolve_fgmres = 4, &
    gcnsolve_jacobi = 5, gcnsolve_direct = 6
  integer, parameter, public :: gcnsolve_block_jacobi = 1, gcnsolve_gauss_seidel = 2, gcnsolve_dilu = 3, &
    gcnsolve_ilu0 = 4, gcnsolve_multigrid = 5
  integer, parameter, public :: gcnsolve_single = 1, gcnsolve_double = 2
  integer, parameter :: csr = 0, bsr_row_major = 1, bsr_column_major = 2

  type, public :: gcnsolve_result
    integer :: status = gcnsolve_ok, api = 0, method = 0, preconditioner = 0, precision = 0
    integer :: block_size = 0, attempts = 0, iterations = 0
    real(c_double) :: residual = 0, analysis_seconds = 0, setup_seconds = 0, solve_seconds = 0
    character(len=:), allocatable :: device, message
  end type

  type, public :: gcnsolve_handle
    private
    type(c_ptr) :: solver = c_null_ptr
    integer(c_int64_t) :: unknowns = 0, values = 0
  end type

  type, bind(c) :: c_matrix
    integer(c_int) :: format = csr
    integer(c_int32_t) :: rows = 0, block_size = 0, index_base = 1
    type(c_ptr) :: offsets = c_null_ptr, offsets64 = c_null_ptr, columns = c_null_ptr, values = c_null_ptr
    logical(c_bool) :: pattern_on_device = .false., values_on_device = .false.
  end type

  type, bind(c) :: c_options
    integer(c_int) :: api = 0, method = 0, preconditioner = 0, precision = 0
    real(c_double) :: rtol = 0, atol = 0
    integer(c_int32_t) :: max_iterations = 0, restart = 0
    logical(c_bool) :: use_guess = .false., vectors_on_device = .false.
    type(c_funptr) :: monitor = c_null_funptr
    type(c_ptr) :: monitor_data = c_null_ptr
  end type

  type, bind(c) :: c_result
    integer(c_int) :: status, api, method, preconditioner, precision
    integer(c_int32_t) :: block_size, attempts, iterations
    real(c_double) :: residual, analysis_seconds, setup_seconds, solve_seconds
    character(kind=c_char) :: device(128), message(512)
  end type

  ! Each returns the status that it also stores in the result.
  interface
    integer(c_int) function c_create(solver, matrix, options, result) bind(c, name='gcnsolve_create')
      import
      type(c_ptr), intent(out) :: solver
      type(c_matrix), intent(in) :: matrix
      type(c_options), intent(in) :: options
      type(c_result), intent(out) :: result
    end function
    integer(c_int) function c_update(solver, values, result) bind(c, name='gcnsolve_update')
      import
      type(c_ptr), value :: solver, values
      type(c_result), intent(out) :: result
    end function
    integer(c_int) function c_set_tolerance(solver, rtol, atol, result) bind(c, name='gcnsolve_set_tolerance')
      import
      type(c_ptr), value :: solver
      real(c_double), value :: rtol, atol
      type(c_result), intent(out) :: result
    end function
    integer(c_int) function c_apply(solver, b, x, result) bind(c, name='gcnsolve_apply')
      import
      type(c_ptr), value :: solver, b, x
      type(c_result), intent(out) :: result
    end function
    subroutine c_destroy(solver) bind(c, name='gcnsolve_destroy')
      import
      type(c_ptr), value :: solver
    end subroutine
  end interface

  character(len=*), parameter :: scattered = 'the matrix''s arrays are not copied, so they must be contiguous'

contains

  subroutine gcnsolve_solve(offsets, columns, values, b, x, result, rtol, atol, max_iterations, use_guess, method, &
                            preconditioner, precision, restart, api, block_size, row_major, index_base, &
                            pattern_on_device, values_on_device, vectors_on_device)
    class(*), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target, contiguous :: columns(:)
    real(c_double), intent(in), target, contiguous :: values(..), b(..)
    real(c_double), intent(inout), target, contiguous :: x(..)
    type(gcnsolve_result), intent(out) :: result
    real(c_double), intent(in), optional :: rtol, atol
    integer, intent(in), optional :: max_iterations, method, preconditioner, precision, restart, api, block_size, index_base
    logical, intent(in), optional :: use_guess, row_major, pattern_on_device, values_on_device, vectors_on_device
    type(gcnsolve_handle) :: handle
    type(gcnsolve_result) :: creation

    call gcnsolve_create(handle, offsets, columns, values, result, rtol, atol, max_iterations, use_guess, method, &
                         preconditioner, precision, restart, api, block_size, row_major, index_base, &
                         pattern_on_device, values_on_device, vectors_on_device)
    if (result%status /= gcnsolve_ok) return
    creation = result
    call gcnsolve_apply(handle, b, x, result)
    result%analysis_seconds = result%analysis_seconds + creation%analysis_seconds
    result%setup_seconds = result%setup_seconds + creation%setup_seconds
    call gcnsolve_destroy(handle)
  end subroutine

  ! The handle keeps pointers to the three arrays: pass variables with the TARGET attribute, not expressions.
  subroutine gcnsolve_create(handle, offsets, columns, values, result, rtol, atol, max_iterations, use_guess, method, &
                             preconditioner, precision, restart, api, block_size, row_major, index_base, &
                             pattern_on_device, values_on_device, vectors_on_device)
    type(gcnsolve_handle), intent(inout) :: handle
    class(*), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: values(..)
    type(gcnsolve_result), intent(out) :: result
    real(c_double), intent(in), optional :: rtol, atol
    integer, intent(in), optional :: max_iterations, method, preconditioner, precision, restart, api, block_size, index_base
    logical, intent(in), optional :: use_guess, row_major, pattern_on_device, values_on_device, vectors_on_device
    type(c_matrix) :: matrix
    type(c_options) :: options
    type(c_result) :: outcome
    integer(c_int) :: status
    character(len=:), allocatable :: problem

    call gcnsolve_destroy(handle)
    options = c_options(or_zero(api), or_zero(method), or_zero(preconditioner), or_zero(precision), &
                        real_or_zero(rtol), real_or_zero(atol), or_zero(max_iterations), or_zero(restart), &
                        is_set(use_guess), is_set(vectors_on_device))
    matrix = c_matrix(rows=size(offsets) - 1, block_size=or_zero(block_size), &
                      pattern_on_device=is_set(pattern_on_device), values_on_device=is_set(values_on_device))
    if (present(index_base)) matrix%index_base = index_base
    if (rank(values) == 3) then
      matrix%format = merge(bsr_row_major, bsr_column_major, is_set(row_major))
      matrix%block_size = size(values, 1)
    end if
    call describe(matrix, offsets, columns, values, handle, problem)
    if (allocated(problem)) then
      result = refusal(problem)
    else
      status = c_create(handle%solver, matrix, options, outcome)
      result = converted(status, outcome)
    end if
  end subroutine

  ! Point MATRIX at the arrays, and check their sizes, which C cannot.
  subroutine describe(matrix, offsets, columns, values, handle, problem)
    type(c_matrix), intent(inout) :: matrix
    class(*), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: values(..)
    type(gcnsolve_handle), intent(inout) :: handle
    character(len=:), allocatable, intent(out) :: problem
    integer(c_int64_t) :: entries, side
    logical :: is_readable, is_packed

    is_readable = matrix%rows > 0 .and. .not. matrix%pattern_on_device
    is_packed = is_contiguous(columns) .and. is_contiguous(values)
    entries = 0
    select type (offsets)
    type is (integer(c_int32_t))
      matrix%offsets = c_loc(offsets)
      is_packed = is_packed .and. is_contiguous(offsets)
      if (is_readable) entries = offsets(size(offsets)) - offsets(1)
    type is (integer(c_int64_t))
      matrix%offsets64 = c_loc(offsets)
      is_packed = is_packed .and. is_contiguous(offsets)
      if (is_readable) entries = offsets(size(offsets)) - offsets(1)
    class default
      problem = 'the offsets must be integers of 4 or 8 bytes'
    end select
    matrix%columns = c_loc(columns)
    matrix%values = c_loc(values)
    side = merge(1, matrix%block_size, matrix%format == csr)
    handle%unknowns = matrix%rows * side
    handle%values = entries * side**2

    if (.not. is_packed) problem = scattered
    if (size(columns, kind=c_int64_t) < entries .or. size(values, kind=c_int64_t) < handle%values) &
      problem = 'the offsets count more entries than the columns or the values hold'
    if (matrix%format == csr) then
      if (rank(values) /= 1) problem = 'the values must be a flat array, or blocks of shape (m, m, blocks)'
    else if (size(values, 2) /= side) then
      problem = 'the blocks are not square: the values must have the shape (m, m, blocks)'
    end if
  end subroutine

  subroutine gcnsolve_update(handle, values, result)
    type(gcnsolve_handle), intent(in) :: handle
    real(c_double), intent(in), target :: values(..)
    type(gcnsolve_result), intent(out) :: result
    type(c_result) :: outcome
    integer(c_int) :: status

    if (.not. is_contiguous(values)) then
      result = refusal(scattered)
    else if (size(values, kind=c_int64_t) < handle%values) then
      result = refusal('there are fewer values than the pattern has entries')
    else
      status = c_update(handle%solver, c_loc(values), outcome)
      result = converted(status, outcome)
    end if
  end subroutine

  subroutine gcnsolve_set_tolerance(handle, result, rtol, atol)
    type(gcnsolve_handle), intent(in) :: handle
    type(gcnsolve_result), intent(out) :: result
    real(c_double), intent(in), optional :: rtol, atol
    type(c_result) :: outcome
    integer(c_int) :: status

    status = c_set_tolerance(handle%solver, real_or_zero(rtol), real_or_zero(atol), outcome)
    result = converted(status, outcome)
  end subroutine

  subroutine gcnsolve_apply(handle, b, x, result)
    type(gcnsolve_handle), intent(in) :: handle
    real(c_double), intent(in), target, contiguous :: b(..)
    real(c_double), intent(inout), target, contiguous :: x(..)
    type(gcnsolve_result), intent(out) :: result
    type(c_result) :: outcome
    integer(c_int) :: status
    character(len=120) :: problem

    if (c_associated(handle%solver) .and. any([size(b, kind=c_int64_t), size(x, kind=c_int64_t)] /= handle%unknowns)) then
      write (problem, '(3(a, i0))') 'b has ', size(b), ' elements and x ', size(x), ', but the matrix needs ', handle%unknowns
      result = refusal(trim(problem))
    else
      status = c_apply(handle%solver, c_loc(b), c_loc(x), outcome)
      result = converted(status, outcome)
    end if
  end subroutine

  subroutine gcnsolve_destroy(handle)
    type(gcnsolve_handle), intent(inout) :: handle

    call c_destroy(handle%solver)
    handle = gcnsolve_handle()
  end subroutine

  type(gcnsolve_result) function converted(status, c)
    integer(c_int), intent(in) :: status
    type(c_result), intent(in) :: c

    converted = gcnsolve_result(status, c%api, c%method, c%preconditioner, c%precision, c%block_size, c%attempts, &
                                c%iterations, c%residual, c%analysis_seconds, c%setup_seconds, c%solve_seconds)
    call copy_text(c%device, converted%device)
    call copy_text(c%message, converted%message)
  end function

  subroutine copy_text(characters, text)
    character(kind=c_char), intent(in) :: characters(:)
    character(len=:), allocatable, intent(out) :: text

    text = repeat(' ', findloc(characters, c_null_char, 1) - 1)
    if (len(text) > 0) text = transfer(characters(:len(text)), text)
  end subroutine

  type(gcnsolve_result) function refusal(message)
    character(len=*), intent(in) :: message

    refusal%status = gcnsolve_bad_input
    refusal%device = ''
    refusal%message = message
  end function

  integer function or_zero(number)
    integer, intent(in), optional :: number

    or_zero = 0
    if (present(number)) or_zero = number
  end function

  real(c_double) function real_or_zero(number)
    real(c_double), intent(in), optional :: number

    real_or_zero = 0
    if (present(number)) real_or_zero = number
  end function

  logical(c_bool) function is_set(flag)
    logical, intent(in), optional :: flag

    is_set = .false.
    if (present(flag)) is_set = flag
  end function

end module
