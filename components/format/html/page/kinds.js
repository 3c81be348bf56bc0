// Kinds of call, in the groups that share a colour. The later ones are only on the timeline.

export const GROUPS = [
  {name: 'Send and receive', colour: 'messaging', kinds: ['send', 'receive', 'exchange']},
  {name: 'Wait, test and probe', colour: 'waiting', kinds: ['completion', 'probe']},
  {name: 'Collective', colour: 'collective', kinds: ['collective']},
  {name: 'One-sided', colour: 'rma', kinds: ['rma']},
  {name: 'File', colour: 'io', kinds: ['io']},
  {name: 'Other MPI', colour: 'other', kinds: []},
  {name: 'Start-up and finalizing', colour: 'setup', kinds: ['setup']},
  {name: 'Writing the log', colour: 'flush', kinds: ['flush']},
  {name: 'Not recorded', colour: 'unknown', kinds: ['unknown']},
];

export function groupOf(kind) {
  return GROUPS.find(({kinds}) => kinds.includes(kind)) ||
    GROUPS.find(({kinds}) => kinds.length === 0);
}
