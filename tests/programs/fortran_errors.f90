! A call that fails moves no bytes, even from a site that had succeeded before there was a handler.
! EXPECT calls MPI_Sendrecv_replace 6
! EXPECT sent MPI_Sendrecv_replace 16
module counting
  integer :: errors = 0
contains
  subroutine on_error(comm, code)
    integer :: comm, code
    errors = errors + 1
  end subroutine
end module

program fortran_errors
  use mpi
  use counting
  implicit none
  integer :: me, handler, ierror, round, peers(3), number = 0
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
  peers = [1 - me, 99, 1 - me]
  !GCC$ unroll 1
  do round = 1, 3
    call MPI_Sendrecv_replace(number, 1, MPI_INTEGER, peers(round), 0, peers(round), 0, &
                              MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
    call MPI_Comm_create_errhandler(on_error, handler, ierror)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierror)
  end do
  call MPI_Finalize(ierror)
  if (errors /= 1) stop 1
end program
