# A seed, with each type of value.
output: "~/runs"
mca_component_path: .
module: [timing, queues, eventlog]
module_base_paused: no
clock: ^tsc
module_base: {heartbeat: 1.5e2ms, file_limit: 0.5G, storage: COPY}
module_eventlog:
  ranks: &ranks 0-3,8
  functions: '^MPI_Win_*,collective'
  size: 65536
analysis_summary_rows: 12
