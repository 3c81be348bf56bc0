// Time by call site and by function.
import {EXTREME, bars} from './bars.js';
import {findView, records} from './data.js';
import {card, element, fill, menu, meter, note, reductions} from './dom.js';
import {histogram} from './histograms.js';
import {groupOf} from './kinds.js';
import {timeOfRanks} from './ranks.js';
import {columnOf, table} from './table.js';
import {figure, rankRange, total} from './units.js';

/** The site above its source line, or else above the function that it is in. */
export const siteColumn = columnOf('site', 'brief', {
  words: ({source, caller}) => `${source || ''}\n${caller || ''}`,
  show: ({brief, source, caller, line}) => element('div.site', element('span', brief),
    source ? element('code.faint', {title: source}, source) :
      line !== null && caller && element('span.note', {title: caller}, `in ${caller}`)),
});

/** A timed rank with no row for a site spent no time there. */
function siteOverRanks(index, colour) {
  const view = findView('site_ranks'), size = view.facts.block;
  if (index >= view.facts.sites)
    return element('p.reduced', `This page holds that for the first ${view.facts.sites} sites.`);
  const seconds = new Map(records(view).filter(row => row.index === index)
    .map(row => [row.block, row.seconds]));
  const blocks = new Map();
  for (const {rank, calls} of records(findView('ranks'))) {
    const number = Math.floor(rank / size);
    const block = blocks.get(number) ||
      {first: rank, label: String(rank), values: [null]};
    block.title = rankRange(block.first, rank);
    if (calls !== null)
      block.values = [seconds.get(number) || 0];
    blocks.set(number, block);
  }
  return [
    size > 1 && note(`The most of any rank in each block of ${size}.`),
    bars({label: 'Time at this site on each rank', items: [...blocks.values()],
      series: [{name: 'Time here', colour}], unit: 'seconds', combine: EXTREME, tallest: 260})];
}

function siteDetail(site) {
  const index = records(findView('sites')).indexOf(site), {colour} = groupOf(site.kind);
  const buckets = records(findView('site_durations')).filter(row => row.index === index);
  return [
    site.source && element('p.source.code', site.source),
    note([site.file && site.file + (site.line === null ? '' : `:${site.line}`),
      site.caller && `in ${site.caller}`].filter(Boolean).join(' ')),
    element('div.columns',
      element('div.stack', element('h3', 'Time on each rank'), siteOverRanks(index, colour)),
      buckets.length > 0 && element('div.stack', element('h3', 'Calls by duration'),
        histogram(buckets, 'seconds', colour)))];
}

function callsTable(view) {
  const bySite = view.name === 'sites';
  const counts = ({kind}) => kind !== 'setup';
  const whole = total(timeOfRanks().map(({mpi}) => mpi));
  const rows = [...records(view).filter(counts), ...records(view).filter(row => !counts(row))];
  const share = row => counts(row) && whole > 0 && row.seconds !== null ?
    100 * row.seconds / whole : null;
  return [reductions(view), table([
    columnOf('function', 'function'),
    bySite && siteColumn,
    columnOf('time', 'seconds', {unit: 'seconds', help: 'Summed over the ranks'}),
    {name: 'of MPI', numeric: true, value: share, help: 'Without start-up and finalizing',
      show: (row, value) =>
        [figure(value, 'percent'), meter(value, 0, 100, groupOf(row.kind).colour)]},
    columnOf('calls', 'calls', {unit: ''}),
    columnOf('longest', 'longest', {unit: 'seconds', help: 'The longest call that returned'}),
    columnOf('most on', 'most_seconds', {unit: 'seconds', help: 'The rank with most time here',
      show: (row, value) =>
        [element('span.faint', `rank ${row.most_rank} `), figure(value, 'seconds')]}),
    columnOf('sent', 'sent', {unit: 'bytes'}),
    columnOf('received', 'received', {unit: 'bytes'}),
  ].filter(Boolean), rows, {atFirst: 12, detail: bySite ? siteDetail : null, sortedOn: 'of MPI'})];
}

export function sitesCard() {
  if (!findView('sites'))
    return null;
  const content = element('div.stack');
  const choice = menu('By', [['call site', findView('sites')], ['function', findView('functions')]],
    view => fill(content, callsTable(view)));
  return card('sites', 'Sites', ['Where the MPI time went', choice],
    note('Summed over the ranks. Choose a heading to sort, or a site\u2019s function for details.'),
    content);
}
