! An implicit time loop for the 3-D Euler equations, solved by block Jacobi and by the default method side by side.
!
!   gfortran -O2 euler.f90 $(pkg-config --cflags --libs gcnsolve-fortran) -o euler
!   gcn-run ./euler [CELLS_PER_SIDE [STEPS]]
!
! A disturbed subsonic stream relaxes to the far field.  Fluxes are split after Steger and Warming, and each step is
! backward Euler with frozen Jacobians: one block system with 5 unknowns to a cell.
program euler
  use gcnsolve
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none
  real(dp), parameter :: gamma = 1.4_dp, cfl = 50, pi = acos(-1.0_dp)
  integer :: n, cells, step, strides(3)
  integer, allocatable, target :: offsets(:), columns(:)
  real(dp), allocatable, target :: blocks(:, :, :)
  real(dp), allocatable :: state(:, :), rhs(:, :), change(:, :), jacobi_change(:, :)
  real(dp) :: far_field(5), seconds(2) = 0
  type(gcnsolve_handle) :: jacobi, solver
  type(gcnsolve_result) :: results(2)

  n = argument(1, default=20)
  cells = n**3
  strides = [1, n, n * n]
  allocate (offsets(cells + 1), columns(7 * cells), blocks(5, 5, 7 * cells))
  allocate (state(5, cells), rhs(5, cells), change(5, cells), jacobi_change(5, cells))
  call start_flow()
  call assemble()

  ! The pattern is analysed once.
  call gcnsolve_create(jacobi, offsets, columns, blocks, results(1), method=gcnsolve_jacobi)
  call gcnsolve_create(solver, offsets, columns, blocks, results(2))
  call check(results)
  print '(i0, 2a)', 5 * cells, ' unknowns on ', results(2)%device
  print '(a)', '                         block Jacobi              default', &
               'step  flow residual  iterations  seconds  iterations  seconds  difference'

  do step = 1, argument(2, default=5)
    call gcnsolve_update(jacobi, blocks, results(1))
    call gcnsolve_update(solver, blocks, results(2))
    call check(results)
    seconds = seconds + duration(results)
    call gcnsolve_apply(jacobi, rhs, jacobi_change, results(1))
    call gcnsolve_apply(solver, rhs, change, results(2))
    call check(results)
    seconds = seconds + duration(results)
    print '(i4, es15.3, 2(i12, f9.3), es12.1)', step, norm2(rhs), results(1)%iterations, duration(results(1)), &
      results(2)%iterations, duration(results(2)), norm2(change - jacobi_change) / norm2(change)
    state = state + change
    call assemble()
  end do
  print '(a, f6.1)', 'time of block Jacobi over that of the default:', seconds(1) / seconds(2)
  call gcnsolve_destroy(jacobi)
  call gcnsolve_destroy(solver)

contains

  subroutine check(results)
    type(gcnsolve_result), intent(in) :: results(:)
    integer :: i

    do i = 1, size(results)
      if (results(i)%status /= gcnsolve_ok) error stop results(i)%message
    end do
  end subroutine

  elemental real(dp) function duration(result)
    type(gcnsolve_result), intent(in) :: result

    duration = result%analysis_seconds + result%setup_seconds + result%solve_seconds
  end function

  integer function argument(number, default)
    integer, intent(in) :: number, default
    character(len=20) :: text
    integer :: status

    argument = default
    if (command_argument_count() < number) return
    call get_command_argument(number, text)
    read (text, *, iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop 'usage: euler [CELLS_PER_SIDE [STEPS]]'
  end function

  ! Density, momentum and energy of an isentropic state.
  pure function conserved(density, velocity)
    real(dp), intent(in) :: density, velocity(3)
    real(dp) :: conserved(5)

    conserved = [density, density * velocity, density**gamma / gamma / (gamma - 1) + density * sum(velocity**2) / 2]
  end function

  subroutine start_flow()
    real(dp), parameter :: stream(3) = [0.5_dp, 0.1_dp, 0.05_dp]
    real(dp) :: wave(3)
    integer :: cell

    far_field = conserved(1.0_dp, stream)
    do cell = 1, cells
      wave = sin(2 * pi * (mod((cell - 1) / strides, n) + 0.5_dp) / n)
      state(:, cell) = conserved(1 + 0.1_dp * product(wave), stream + 0.05_dp * cshift(wave, 1))
    end do
  end subroutine

  pure real(dp) function sound_speed(u)
    real(dp), intent(in) :: u(5)

    sound_speed = sqrt(gamma * (gamma - 1) * (u(5) / u(1) - sum((u(2:4) / u(1))**2) / 2))
  end function

  pure function identity()
    real(dp) :: identity(5, 5)
    integer :: i

    identity = reshape([(merge(1, 0, mod(i, 6) == 0), i=0, 24)], [5, 5])
  end function

  ! The part of the flux Jacobian at state U that carries waves along direction D towards SIDE (1 or -1).
  pure function outflow(u, d, side)
    real(dp), intent(in) :: u(5)
    integer, intent(in) :: d, side
    real(dp) :: outflow(5, 5), b(5, 5), v(3), c, speed(-1:1), carried(5), pushed(5), dv(5), dpressure(5)
    integer :: q

    v = u(2:4) / u(1)
    c = sound_speed(u)
    carried = [1.0_dp, v, c**2 / (gamma - 1) + sum(v**2) / 2]
    dpressure = (gamma - 1) * [sum(v**2) / 2, -v, 1.0_dp]
    pushed = [0.0_dp, 0.0_dp, 0.0_dp, 0.0_dp, v(d)]
    dv = [-v(d), 0.0_dp, 0.0_dp, 0.0_dp, 0.0_dp]
    pushed(1 + d) = 1
    dv(1 + d) = 1
    ! B is the Jacobian less v(d) times the identity, with eigenvalues -c, 0 and c.
    do q = 1, 5
      b(:, q) = carried * dv(q) + pushed * dpressure(q)
    end do
    speed = v(d) + [-c, 0.0_dp, c]
    speed = (side * speed + hypot(speed, 0.05_dp * c)) / 2
    outflow = speed(0) * identity() + (speed(1) - speed(-1)) / (2 * c) * b &
              + (speed(1) - 2 * speed(0) + speed(-1)) / (2 * c**2) * matmul(b, b)
  end function

  ! The matrix, with each row's diagonal block first, and the net flux into each cell.
  subroutine assemble()
    real(dp) :: outside(5), face(5)
    integer :: cell, d, side, k, place(3)

    k = 0
    do cell = 1, cells
      k = k + 1
      offsets(cell) = k
      columns(k) = cell
      place = mod((cell - 1) / strides, n)
      associate (u => state(:, cell), diagonal => blocks(:, :, offsets(cell)), net => rhs(:, cell))
        diagonal = (sum(abs(u(2:4))) / u(1) + 3 * sound_speed(u)) / cfl * identity()
        net = 0
        do d = 1, 3
          do side = -1, 1, 2
            diagonal = diagonal + outflow(u, d, side)
            outside = far_field
            if (place(d) + side >= 0 .and. place(d) + side < n) then
              k = k + 1
              columns(k) = cell + side * strides(d)
              outside = state(:, columns(k))
              blocks(:, :, k) = -outflow(outside, d, -side)
            end if
            face = (u + outside) / 2
            net = net + matmul(outflow(face, d, -side), outside) - matmul(outflow(face, d, side), u)
          end do
        end do
      end associate
    end do
    offsets(cells + 1) = k + 1
  end subroutine

end program
