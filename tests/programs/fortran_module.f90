! The mpi module. The binding's helper calls and the program's own PMPI_ calls are not
! counted; calls that never reach the C library are.
! EXPECT calls MPI_Init 2
! EXPECT calls MPI_Comm_rank 2
! EXPECT calls MPI_Comm_size 0
! EXPECT calls MPI_Send 3
! EXPECT sent MPI_Send 120
! EXPECT received MPI_Irecv 120
! EXPECT calls MPI_Barrier 0
! EXPECT sent MPI_Alltoallv 16
! EXPECT calls MPI_Waitall 2
! EXPECT calls MPI_Comm_get_attr 2
! EXPECT calls MPI_Comm_set_name 2
! EXPECT calls MPI_Finalize 2
program bindings
  use mpi
  implicit none
  integer :: me, i, error, request, none(1), length, values(10), got(10)
  integer :: counts(2) = [1, 1], at(2) = [0, 1]
  integer(kind=MPI_ADDRESS_KIND) :: largest_tag
  character(len=MPI_MAX_OBJECT_NAME) :: name
  logical :: found
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  values = 7
  do i = 1, 3
    if (me == 0) then
      call MPI_Send(values, 10, MPI_INTEGER, 1, i, MPI_COMM_WORLD, error) ! SITE MPI_Send
    else
      call MPI_Irecv(got, 10, MPI_INTEGER, 0, i, MPI_COMM_WORLD, request, error)
      call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    end if
  end do
  call PMPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Alltoallv(values, counts, at, MPI_INTEGER, got, counts, at, MPI_INTEGER, &
                     MPI_COMM_WORLD, error)
  call MPI_Waitall(0, none, MPI_STATUSES_IGNORE, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, largest_tag, found, error) ! SITE MPI_Comm_get_attr
  call MPI_Comm_set_name(MPI_COMM_WORLD, "everyone", error)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, error)
  call MPI_Finalize(error)
  if (.not. found .or. name /= "everyone" .or. got(1) /= 7) stop 1
end program
