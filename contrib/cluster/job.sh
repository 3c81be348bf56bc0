#!/bin/bash
# sbatch [OPTION...] job.sh [OPTION OF srun...] PROGRAM [ARGUMENT...]
#
# Records the program in mpitap-JOBID and ends the job's output with the report. A program that is
# about to run out of time is stopped first, which leaves time to say where it was stuck.
# To record on the nodes' own disks, set NODE_LOCAL to a directory that each has, such as /tmp.
#SBATCH --signal=B:USR1@120
set -u
mpitap=$(command -v mpitap) || {
    echo "job.sh: mpitap is not on PATH" >&2
    exit 127
}
run=mpitap-$SLURM_JOB_ID${SLURM_RESTART_COUNT:+-restart-$SLURM_RESTART_COUNT}
part=${NODE_LOCAL:-.}/$run

"$mpitap" run --quiet -o "$part" -- srun "$@" &
recording=$!
trap 'echo "job.sh: time is nearly up, so the program is stopped" >&2; kill $recording' USR1
# The signal interrupts the first wait, and the second gives the status in either case.
wait $recording
wait $recording
status=$?
trap '' USR1

# Also on a shared file system: only its own node has a killed rank's last figures.
srun --mpi=none --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
    "$mpitap" gather -o "$run" "$part" 2>&1 | grep -v "^mpitap: $run.* has " >&2
"$mpitap" report "$run"
exit $status
