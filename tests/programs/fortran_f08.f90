! The Fortran 2008 module: its calls may never pass through the C entry points.
! Omits ierror, sends a strided array section, and uses the special constants.
! EXPECT calls MPI_Init 2
! EXPECT calls MPI_Comm_rank 2
! EXPECT calls MPI_Send 10
! EXPECT sent MPI_Send 4000
! EXPECT calls MPI_Recv 10
! EXPECT calls MPI_Isend 2
! EXPECT sent MPI_Isend 128
! EXPECT calls MPI_Irecv 2
! EXPECT calls MPI_Waitall 2
! EXPECT calls MPI_Allreduce 2
! EXPECT calls MPI_Barrier 2
! EXPECT calls MPI_Finalize 2
program f08
  use mpi_f08
  implicit none
  integer :: me, i, k, total, ierr, wide(200), got(100)
  double precision, asynchronous :: mine(8), theirs(8)
  type(MPI_Request) :: req(2)
  logical :: bad = .false.
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  do i = 1, 10
    wide = [(k + i, k = 1, 200)]
    if (me == 0) then
      call MPI_Send(wide(1:200:2), 100, MPI_INTEGER, 1, i, MPI_COMM_WORLD) ! SITE MPI_Send
    else
      call MPI_Recv(got, 100, MPI_INTEGER, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      if (any(got /= wide(1:200:2))) bad = .true.
    end if
  end do
  mine = me + 1
  call MPI_Irecv(theirs, 8, MPI_DOUBLE_PRECISION, 1 - me, 0, MPI_COMM_WORLD, req(1))
  call MPI_Isend(mine, 8, MPI_DOUBLE_PRECISION, 1 - me, 0, MPI_COMM_WORLD, req(2))
  call MPI_Waitall(2, req, MPI_STATUSES_IGNORE)
  if (any(nint(theirs) /= 2 - me) .or. req(1) /= MPI_REQUEST_NULL) bad = .true.
  total = me + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  ierr = -7
  call MPI_Barrier(MPI_COMM_WORLD, ierr) ! SITE MPI_Barrier
  if (total /= 3 .or. ierr /= MPI_SUCCESS) bad = .true.
  call MPI_Finalize()
  if (bad) stop 1
end program
