// Where each rank's time went.
import {MEAN, bars} from './bars.js';
import {findView, isDifference, records} from './data.js';
import {card, element, fill, folded, menu, note} from './dom.js';
import {GROUPS, groupOf} from './kinds.js';
import {columnOf, table} from './table.js';
import {figure, total} from './units.js';

const kindsOfRanks = () => findView('ranks').fields.slice(7).map(({name}) => name);

/** The ranks, each with its time in `mpi`. For a difference, that is the sum of the kinds. */
export function timeOfRanks() {
  const ranks = records(findView('ranks')), kinds = kindsOfRanks();
  return !isDifference ? ranks :
    ranks.map(rank => ({...rank, mpi: total(kinds.map(kind => rank[kind]))}));
}

const shareOfRun = ({mpi, recorded}) =>
  mpi !== null && recorded > 0 ? Math.min(100, 100 * mpi / recorded) : null;

function rankTable(ranks) {
  return table([
    columnOf('rank', 'rank', {unit: '', plain: true}),
    columnOf('host', 'host'),
    columnOf('state', 'state'),
    columnOf('run time', 'seconds', {unit: 'seconds'}),
    columnOf('in MPI', 'mpi', {unit: 'seconds'}),
    !isDifference && {name: 'of run', value: shareOfRun, numeric: true, unit: 'percent'},
    columnOf('calls', 'calls', {unit: ''}),
  ].filter(Boolean), ranks);
}

export function ranksCard() {
  const ranks = findView('ranks') ? timeOfRanks() : [];
  if (ranks.every(({mpi}) => mpi === null))
    return null;
  const kinds = kindsOfRanks();
  const kindsOf = group => kinds.filter(kind => groupOf(kind) === group);
  const groups = GROUPS.filter(group => kindsOf(group).length > 0);
  const outside = isDifference ? [] : [{colour: 'outside',
    name: findView('ranks').facts.partly_timed ? 'Outside MPI, or not timed' : 'Outside MPI'}];
  const items = ranks.map(rank => ({
    label: String(rank.rank),
    title: `rank ${rank.rank}`,
    mpi: rank.mpi,
    values: [
      ...groups.map(group => total(kindsOf(group).map(kind => rank[kind]))),
      ...outside.map(() => rank.mpi === null || rank.recorded === null ? null :
        Math.max(rank.recorded - rank.mpi, 0))],
    more: [shareOfRun(rank) !== null && `${figure(shareOfRun(rank), 'percent')} in MPI`,
      [rank.host, rank.state].filter(Boolean).join(', ')],
  }));

  const chart = element('div');
  const order = menu('Order', [['by rank', items], ['by time in MPI',
    [...items].sort((a, b) => (a.mpi === null) - (b.mpi === null) || b.mpi - a.mpi)]],
  ordered => fill(chart, bars({label: 'Time of each rank', items: ordered,
    series: [...groups, ...outside], unit: 'seconds', combine: MEAN,
    spread: {name: 'times in MPI', of: ({mpi}) => mpi}})));
  order.hidden = ranks.length < 3;
  return card('ranks', 'Ranks',
    [isDifference ? 'Change in each rank\u2019s MPI time' : 'Time of each rank', order],
    note(isDifference ? 'After less before, without start-up and finalizing.' :
      'Without start-up, finalizing and pauses. The rank with least MPI time is often the one ' +
      'that the others wait for.'),
    chart, folded('Table of ranks', () => rankTable(ranks)));
}
