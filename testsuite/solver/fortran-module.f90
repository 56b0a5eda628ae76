! The Fortran module, through the API named by the first argument.  A block matrix is given in each of its forms.
program fortran_module
  use gcnsolve
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  integer, parameter :: n = 150, m = 3
  integer, target :: offsets(n + 1), columns(3 * n), spaced(2, n + 1)
  real(dp), target :: blocks(m, m, 3 * n), turned(m, m, 3 * n)
  real(dp) :: exact(m, n), b(m, n), x(m, n), pair(2, 2)
  type(gcnsolve_handle) :: handle
  type(gcnsolve_result) :: result
  character(len=4) :: name
  integer :: api, i, j, k, method, preconditioner

  call get_command_argument(1, name)
  api = findloc(['acc ', 'omp ', 'host'], name, 1)
  blocks = reshape([(sin(real(i, dp)) / 4, i=1, size(blocks))], shape(blocks))
  exact = reshape([(cos(real(i, dp)), i=1, size(exact))], shape(exact))
  b = 0
  k = 1
  do i = 1, n
    offsets(i) = k
    do j = max(i - 1, 1), min(i + 1, n)
      columns(k) = j
      if (j == i) blocks(:, :, k) = blocks(:, :, k) + reshape([3, 0, 0, 0, 3, 0, 0, 0, 3], [m, m])
      turned(:, :, k) = transpose(blocks(:, :, k))
      b(:, i) = b(:, i) + matmul(blocks(:, :, k), exact(:, j))
      k = k + 1
    end do
  end do
  offsets(n + 1) = k

  call gcnsolve_solve(offsets, columns, blocks, b, x, result, api=api)
  call check_solved('defaults', 1.0_dp)
  call check(result%block_size == m .and. len(result%device) > 0 .and. result%solve_seconds > 0, 'result')
  call gcnsolve_solve(int(offsets - 1, int64), columns - 1, turned, b, x, result, api=api, row_major=.true., index_base=0)
  call check_solved('row-major, 64 bits, from 0', 1.0_dp)
  do method = gcnsolve_bicgstab, gcnsolve_direct
    preconditioner = merge(gcnsolve_auto, method - 1, method == gcnsolve_direct)
    call gcnsolve_solve(offsets, columns, blocks, b, x, result, api=api, method=method, preconditioner=preconditioner)
    call check_solved('methods', 1.0_dp)
    call check(result%method == method .and. result%preconditioner == preconditioner, 'chosen method')
  end do

  ! Scalar CSR, and vectors that are not contiguous.
  pair = reshape([5, 0, 5, 0], [2, 2])
  call gcnsolve_solve([1, 3, 5], [1, 2, 1, 2], [3.0_dp, 1.0_dp, 1.0_dp, 2.0_dp], pair(1, :), pair(2, :), result, api=api, &
                      method=gcnsolve_cg, preconditioner=gcnsolve_multigrid)
  call check(result%status == gcnsolve_ok .and. all(abs(pair(2, :) - [1, 2]) < 1e-7_dp), 'scalar CSR')

  call gcnsolve_create(handle, offsets, columns, blocks, result, api=api, rtol=1e-2_dp)
  call gcnsolve_set_tolerance(handle, result, rtol=1e-10_dp)
  call gcnsolve_apply(handle, b, x, result)
  call check_solved('handle', 1.0_dp)
  turned = 4 * blocks
  call gcnsolve_update(handle, turned, result)
  call gcnsolve_apply(handle, b, x, result)
  call check_solved('update', 0.25_dp)
  call gcnsolve_apply(handle, b(:, 2:), x, result)
  call check_refused('needs 450')
  call gcnsolve_update(handle, blocks(:, :, :n), result)
  call check_refused('fewer values')
  call gcnsolve_destroy(handle)
  call gcnsolve_apply(handle, b, x, result)
  call check_refused('no handle')

  if (api /= gcnsolve_api_host) then
    call solve_on_device(blocks, b, x)
    call check_solved('device arrays', 1.0_dp)
  end if

  spaced(1, :) = offsets
  call gcnsolve_create(handle, spaced(1, :), columns, blocks, result, api=api)
  call check_refused('contiguous')
  call gcnsolve_solve(real(offsets), columns, blocks, b, x, result, api=api)
  call check_refused('integers')
  call gcnsolve_solve(offsets, columns(:n), blocks, b, x, result, api=api)
  call check_refused('more entries')
  blocks(2, 1, 1) = ieee_nan()
  call gcnsolve_solve(offsets, columns, blocks, b, x, result, api=api)
  call check_refused('NaN in row 2, column 1')
  print '(a)', 'all done'

contains

  subroutine solve_on_device(values, rhs, solution)
    real(dp), intent(in) :: values(m, m, 3 * n), rhs(m, n)
    real(dp), intent(out) :: solution(m, n)

    !$acc data copyin(values, rhs) copyout(solution)
    !$acc host_data use_device(values, rhs, solution)
    call gcnsolve_solve(offsets, columns, values, rhs, solution, result, api=api, values_on_device=.true., &
                        vectors_on_device=.true.)
    !$acc end host_data
    !$acc end data
  end subroutine

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(len=*), intent(in) :: what

    if (.not. condition) error stop what//': '//result%message
  end subroutine

  subroutine check_solved(what, scale)
    character(len=*), intent(in) :: what
    real(dp), intent(in) :: scale

    call check(result%status == gcnsolve_ok .and. result%api == api .and. all(abs(x - scale * exact) < 1e-6_dp), what)
    x = 0
  end subroutine

  subroutine check_refused(words)
    character(len=*), intent(in) :: words

    call check(result%status == gcnsolve_bad_input .and. index(result%message, words) > 0, words)
  end subroutine

  real(dp) function ieee_nan()
    use, intrinsic :: ieee_arithmetic

    ieee_nan = ieee_value(1.0_dp, ieee_quiet_nan)
  end function

end program
