// How two runs differ: at each site, and in their settings.
import {findTable, findView, records} from './data.js';
import {card, element, meter, note, reductions} from './dom.js';
import {siteColumn} from './sites.js';
import {columnOf, sheetTable, table} from './table.js';
import {greatest, signed, smallest} from './units.js';

const verdict = ({change, beyond_spread: beyond}) =>
  beyond === false || change === 0 ? 'faint' : change > 0 ? 'worse' : 'better';

function siteChanges(view) {
  const rows = [...records(view)].sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  const changes = rows.map(({change}) => change);
  const [least, most] = [smallest(changes), greatest(changes)];
  const formerSite = ({site, site_before: before}) => before === site ? null : before;
  const moved = rows.some(formerSite);
  const hasSpread = rows.some(({spread}) => spread !== null);
  return card('changes', 'Changes', 'Change in MPI time, by call site',
    note('For the mean rank; the largest change comes first.' +
      (hasSpread ? ' A grey one is within the spread of the runs.' : '')),
    reductions(view),
    table([
      columnOf('function', 'function'),
      siteColumn,
      moved && {name: 'was', help: 'The site in the first run', value: formerSite},
      columnOf('before', 'before', {unit: 'seconds'}),
      columnOf('after', 'after', {unit: 'seconds'}),
      columnOf('change', 'change', {unit: 'seconds', show: (row, value) => [
        element(`span.${verdict(row)}`, signed(value, 'seconds')),
        meter(value, least, most, verdict(row))]}),
      columnOf('percent', 'percent', {unit: 'percent',
        show: (_, value) => signed(value, 'percent')}),
      hasSpread && columnOf('spread', 'spread', {unit: 'seconds'}),
    ].filter(Boolean), rows, {atFirst: 12}));
}

export function changesCards() {
  const settings = findTable('diff.settings');
  const rows = settings && settings.rows.filter(([kind]) => kind !== 'operand');
  return [
    findView('changes') && siteChanges(findView('changes')),
    settings && card('settings', 'Settings', 'What was set differently',
      rows.length > 0 ? sheetTable({...settings, rows}) : note('Nothing that is on record.')),
  ];
}
