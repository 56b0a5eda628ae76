! Fortran's output from host and device stays in order, also in a file, and STOP in a queue ends the program.
! { dg-do run }
! { dg-options "-O2 -fopenacc -foffload-options=-lgfortran -foffload-options=-lm -foffload-options=-mgang-private-size=2048" }
! { dg-skip-variants "stock" "GCC's plugin hangs when a queued kernel stops" }
! { dg-status 7 }
! { dg-output "^host 1\ndevice 2 T\nhost 3\n.*STOP 7\n" }
! { dg-output-absent "not reached" }
program stops
  use openacc
  implicit none
  logical :: on_device
  print "(a)", "host 1"
  !$acc parallel num_gangs(1) copyout(on_device)
  on_device = acc_on_device(acc_device_radeon)
  print "(a,l2)", "device 2", on_device
  !$acc end parallel
  print "(a)", "host 3"
  !$acc parallel num_gangs(1) async(1)
  if (acc_on_device(acc_device_radeon)) stop 7
  !$acc end parallel
  !$acc wait
  print "(a)", "not reached"
end program
