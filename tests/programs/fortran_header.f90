! mpif.h, with a reduction whose user function calls MPI from inside the library.
! EXPECT calls MPI_Init 2
! EXPECT calls MPI_Op_create 2
! EXPECT calls MPI_Reduce_local 2
! EXPECT calls MPI_Type_size 2
! EXPECT calls MPI_Sendrecv 2
! EXPECT sent MPI_Sendrecv 40
! EXPECT received MPI_Sendrecv 40
! EXPECT calls MPI_Finalize 2
subroutine add(from, into, count, kind)
  implicit none
  integer :: count, kind, from(count), into(count), bytes, error
  call MPI_Type_size(kind, bytes, error)
  into = into + from * bytes
end subroutine

program header
  implicit none
  include 'mpif.h'
  external add
  integer :: me, op, error, mine(5), got(5)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  mine = 1
  call MPI_Sendrecv(mine, 5, MPI_INTEGER, 1 - me, 0, got, 5, MPI_INTEGER, 1 - me, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Op_create(add, .true., op, error) ! SITE MPI_Op_create
  call MPI_Reduce_local(mine, got, 5, MPI_INTEGER, op, error) ! SITE MPI_Reduce_local
  call MPI_Finalize(error)
  if (any(got /= 5)) stop 1
end program
