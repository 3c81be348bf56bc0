! callcost CALLS ROUNDS PATTERN: callcost.c's one-rank patterns through a Fortran binding.
! A tool cannot be bypassed from here, so this prints the whole time of a call.
! USE_MPI, INCLUDE_MPI and REQUEST choose the binding.
program callcost
    USE_MPI
    implicit none
    INCLUDE_MPI
    character(32) :: word, pattern
    integer :: calls, rounds, round, loop, error, made
    integer(8) :: began, ended, rate
    double precision :: out(1) = 0, in(1), least = huge(1d0)
    REQUEST :: requests(2)

    call get_command_argument(1, word)
    read (word, *) calls
    call get_command_argument(2, word)
    read (word, *) rounds
    call get_command_argument(3, pattern)
    call MPI_Init(error)
    do round = 1, rounds
        made = calls
        call system_clock(began, rate)
        select case (pattern)
        case ('null')
            do loop = 1, calls
                call MPI_Send(out, 1, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
            end do
        case ('self')
            made = calls / 3 * 3
            do loop = 1, calls / 3
                call MPI_Irecv(in, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(1), error)
                call MPI_Isend(out, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(2), error)
                call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
            end do
        case ('reduce')
            do loop = 1, calls
                call MPI_Allreduce(out, in, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
            end do
        case default
            error stop 'no such pattern'
        end select
        call system_clock(ended)
        least = min(least, 1d9 * dble(ended - began) / dble(rate) / made)
    end do
    call MPI_Finalize(error)
    print '(a, i0, a, es12.6, a)', '{"calls": ', made * rounds, ', "taken": ', least, '}'
end program
