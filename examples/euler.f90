! An implicit time loop for the 3-D Euler equations, solved by block Jacobi and by the default method side by side.
!
!   gfortran -O2 euler.f90 $(pkg-config --cflags --libs gcnsolve-fortran) -o euler
!   gcn-run ./euler [CELLS_PER_SIDE [STEPS]]
!
! A disturbed subsonic stream relaxes to the far field.  Fluxes are split after Steger and Warming, and each step is
! backward Euler with frozen Jacobians: one block system with 5 unknowns to a cell.
!
! Built with -fopenacc and your GPU's offloading options, it assembles the matrix on the GPU, where it stays.
module flow
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none
  real(dp), parameter :: gamma = 1.4_dp, cfl = 50

contains

  pure real(dp) function sound_speed(u)
    !$acc routine seq
    real(dp), intent(in) :: u(5)

    sound_speed = sqrt(gamma * (gamma - 1) * (u(5) / u(1) - sum((u(2:4) / u(1))**2) / 2))
  end function

  ! The part of the flux Jacobian at state U that carries waves along direction D towards SIDE (1 or -1).
  pure subroutine find_outflow(u, d, side, outflow)
    !$acc routine seq
    real(dp), intent(in) :: u(5)
    integer, value :: d, side
    real(dp), intent(out) :: outflow(5, 5)
    real(dp) :: b(5, 5), v(3), c, speed(-1:1), carried(5), pushed(5), dv(5), dpressure(5)
    integer :: p, q

    v = u(2:4) / u(1)
    c = sound_speed(u)
    carried = [1.0_dp, v(1), v(2), v(3), c**2 / (gamma - 1) + sum(v**2) / 2]
    dpressure = (gamma - 1) * [sum(v**2) / 2, -v(1), -v(2), -v(3), 1.0_dp]
    pushed = [0.0_dp, 0.0_dp, 0.0_dp, 0.0_dp, v(d)]
    dv = [-v(d), 0.0_dp, 0.0_dp, 0.0_dp, 0.0_dp]
    pushed(1 + d) = 1
    dv(1 + d) = 1
    ! B is the Jacobian less v(d) times the identity, with eigenvalues -c, 0 and c.
    do q = 1, 5
      b(:, q) = carried * dv(q) + pushed * dpressure(q)
    end do
    speed = v(d) + [-c, 0.0_dp, c]
    speed = (side * speed + sqrt(speed**2 + (0.05_dp * c)**2)) / 2
    do q = 1, 5
      do p = 1, 5
        outflow(p, q) = (speed(1) - speed(-1)) / (2 * c) * b(p, q) &
                        + (speed(1) - 2 * speed(0) + speed(-1)) / (2 * c**2) * sum(b(p, :) * b(:, q))
      end do
      outflow(q, q) = outflow(q, q) + speed(0)
    end do
  end subroutine

  ! Take from NET what leaves state U through a face whose state is FACE, times SIGN.
  pure subroutine subtract_flux(face, d, side, sign, u, net)
    !$acc routine seq
    real(dp), intent(in) :: face(5), u(5)
    integer, value :: d, side, sign
    real(dp), intent(inout) :: net(5)
    real(dp) :: outflow(5, 5)
    integer :: q

    call find_outflow(face, d, side, outflow)
    do q = 1, 5
      net = net - sign * outflow(:, q) * u(q)
    end do
  end subroutine

  ! The neighbour of CELL on SIDE along D, in a grid of N x N x N; or 0 for the far field.
  pure integer function neighbour(n, cell, d, side)
    !$acc routine seq
    integer, value :: n, cell, d, side
    integer :: stride, place

    stride = merge(1, merge(n, n * n, d == 2), d == 1)
    place = mod((cell - 1) / stride, n) + side
    neighbour = merge(cell + side * stride, 0, place >= 0 .and. place < n)
  end function

  ! The blocks of CELL's row, the diagonal one first, and the net flux into it.
  pure subroutine assemble_row(n, cell, state, row, net)
    !$acc routine seq
    integer, value :: n, cell
    real(dp), intent(in) :: state(5, 0:*)
    real(dp), intent(out) :: row(5, 5, *), net(5)
    real(dp) :: u(5), face(5), outflow(5, 5), diagonal(5, 5)
    integer :: d, side, k, other

    u = state(:, cell)
    diagonal = 0
    do k = 1, 5
      diagonal(k, k) = (sum(abs(u(2:4))) / u(1) + 3 * sound_speed(u)) / cfl
    end do
    net = 0
    k = 1
    do d = 1, 3
      do side = -1, 1, 2
        call find_outflow(u, d, side, outflow)
        diagonal = diagonal + outflow
        other = neighbour(n, cell, d, side)
        if (other /= 0) then
          k = k + 1
          call find_outflow(state(:, other), d, -side, outflow)
          row(:, :, k) = -outflow
        end if
        face = (u + state(:, other)) / 2
        call subtract_flux(face, d, side, 1, u, net)
        call subtract_flux(face, d, -side, -1, state(:, other), net)
      end do
    end do
    row(:, :, 1) = diagonal
  end subroutine

  subroutine assemble(n, offsets, state, blocks, rhs)
    integer, value :: n
    integer, intent(in) :: offsets(n**3 + 1)
    real(dp), intent(in) :: state(5, 0:n**3)
    real(dp), intent(out) :: blocks(5, 5, 7 * n**3), rhs(5, n**3)
    integer :: cell

    !$acc parallel loop gang worker vector present(offsets, state, blocks, rhs)
    do cell = 1, n * n * n
      call assemble_row(n, cell, state, blocks(1, 1, offsets(cell)), rhs(1, cell))
    end do
  end subroutine

end module

program euler
  use flow
  use gcnsolve
  implicit none
  integer :: n
  integer, allocatable, target :: offsets(:), columns(:)
  real(dp), allocatable, target :: blocks(:, :, :)
  real(dp), allocatable :: state(:, :), rhs(:, :), change(:, :), jacobi_change(:, :)

  n = argument(1, default=20)
  allocate (offsets(n**3 + 1), columns(7 * n**3), blocks(5, 5, 7 * n**3))
  allocate (state(5, 0:n**3), rhs(5, n**3), change(5, n**3), jacobi_change(5, n**3))
  call find_pattern()
  call start_flow()
  !$acc data copyin(offsets, state) create(blocks, rhs, change, jacobi_change)
  call march(n**3, state, blocks, rhs, change, jacobi_change)
  !$acc end data

contains

  ! gfortran 12 needs explicit shapes for host_data.
  subroutine march(cells, state, blocks, rhs, change, jacobi_change)
    integer, intent(in) :: cells
    real(dp), target :: blocks(5, 5, 7 * cells)
    real(dp) :: state(5, 0:cells), rhs(5, cells), change(5, cells), jacobi_change(5, cells)
    real(dp) :: seconds(2)
    type(gcnsolve_handle) :: jacobi, solver
    type(gcnsolve_result) :: results(2)
    logical :: on_device
    integer :: step

    on_device = is_offloading()
    seconds = 0
    call assemble(n, offsets, state, blocks, rhs)
    ! The pattern is analysed once.
    !$acc host_data use_device(blocks)
    call gcnsolve_create(jacobi, offsets, columns, blocks, results(1), method=gcnsolve_jacobi, &
                         values_on_device=on_device, vectors_on_device=on_device)
    call gcnsolve_create(solver, offsets, columns, blocks, results(2), &
                         values_on_device=on_device, vectors_on_device=on_device)
    !$acc end host_data
    call check(results)
    print '(i0, 4a)', 5 * cells, ' unknowns on ', results(2)%device, ', assembled on the ', &
      trim(merge('device', 'host  ', on_device))
    print '(a)', '                         block Jacobi              default', &
                 'step  flow residual  iterations  seconds  iterations  seconds  difference'

    do step = 1, argument(2, default=5)
      !$acc host_data use_device(blocks, rhs, change, jacobi_change)
      call gcnsolve_update(jacobi, blocks, results(1))
      call gcnsolve_update(solver, blocks, results(2))
      call check(results)
      seconds = seconds + duration(results)
      call gcnsolve_apply(jacobi, rhs, jacobi_change, results(1))
      call gcnsolve_apply(solver, rhs, change, results(2))
      !$acc end host_data
      call check(results)
      seconds = seconds + duration(results)
      !$acc update self(rhs, change, jacobi_change)
      print '(i4, es15.3, 2(i12, f9.3), es12.1)', step, norm2(rhs), results(1)%iterations, duration(results(1)), &
        results(2)%iterations, duration(results(2)), norm2(change - jacobi_change) / norm2(change)
      state(:, 1:) = state(:, 1:) + change
      !$acc update device(state)
      call assemble(n, offsets, state, blocks, rhs)
    end do
    print '(a, f6.1)', 'time of block Jacobi over that of the default:', seconds(1) / seconds(2)
    call gcnsolve_destroy(jacobi)
    call gcnsolve_destroy(solver)
  end subroutine

  ! A region on a device changes only the device's copy.
  logical function is_offloading()
    integer :: mark(1)

    mark = 0
    !$acc parallel num_gangs(1) create(mark)
    mark(1) = 1
    !$acc end parallel
    is_offloading = mark(1) == 0
  end function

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

  subroutine find_pattern()
    integer :: cell, d, side, coupled(7)

    offsets(1) = 1
    do cell = 1, n**3
      coupled = [cell, ((neighbour(n, cell, d, side), side=-1, 1, 2), d=1, 3)]
      offsets(cell + 1) = offsets(cell) + count(coupled /= 0)
      columns(offsets(cell):offsets(cell + 1) - 1) = pack(coupled, coupled /= 0)
    end do
  end subroutine

  ! Density, momentum and energy of an isentropic state.
  pure function conserved(density, velocity)
    real(dp), intent(in) :: density, velocity(3)
    real(dp) :: conserved(5)

    conserved = [density, density * velocity, density**gamma / gamma / (gamma - 1) + density * sum(velocity**2) / 2]
  end function

  ! State 0 is the far field.
  subroutine start_flow()
    real(dp), parameter :: stream(3) = [0.5_dp, 0.1_dp, 0.05_dp], pi = acos(-1.0_dp)
    real(dp) :: wave(3)
    integer :: cell

    state(:, 0) = conserved(1.0_dp, stream)
    do cell = 1, n**3
      wave = sin(2 * pi * (mod((cell - 1) / [1, n, n * n], n) + 0.5_dp) / n)
      state(:, cell) = conserved(1 + 0.1_dp * product(wave), stream + 0.05_dp * cshift(wave, 1))
    end do
  end subroutine

end program
