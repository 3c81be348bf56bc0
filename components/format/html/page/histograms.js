// Counts in buckets that double: of sizes, of durations, and of any plugin's figure.
import {isDifference, views} from './data.js';
import {card, element, fill, menu, meter, note} from './dom.js';
import {UNKNOWN, figure, greatest, signed, smallest, total} from './units.js';

/** Hosts' clocks differ in rate, and so do their bounds. Near buckets merge, and span both. */
function merged(buckets) {
  const rows = [];
  for (const {from, below, count} of [...buckets].sort((a, b) => a.from - b.from)) {
    const last = rows[rows.length - 1];
    if (last && from <= last.from * 1.5) {
      last.below = below === null || last.below === null ? null : Math.max(last.below, below);
      last.count = total([last.count, count]);
      continue;
    }
    if (last && last.below !== null && from > last.below * 1.5)
      rows.push({from: last.below, below: from, count: 0});
    rows.push({from, below, count});
  }
  return rows;
}

/** Of `{from, below, count}`. */
export function histogram(buckets, unit, colour = 'messaging') {
  const rows = merged(buckets);
  const counts = rows.map(({count}) => count);
  const bound = value => figure(value, unit).replace(/\.0+ |(\.\d*[1-9])0+ /, '$1 ');
  return element('div.histogram', rows.map(({from, below, count}) => [
    element('span.number.faint',
      below === null ? `${bound(from)} or more` : `${bound(from)} to ${bound(below)}`),
    meter(count, smallest(counts), greatest(counts), colour),
    element(count === 0 ? 'span.number.faint' : 'span.number',
      isDifference ? signed(count) : figure(count))]));
}

const HISTOGRAM_TITLES = new Map([
  ['timing.histogram', 'Calls by duration'],
  ['transport.sizes', 'Messages by size'],
  ['rma.sizes', 'One-sided accesses by size'],
]);

function histogramOf(view) {
  const name = view.name.replace('histogram ', '');
  const keys = view.facts.keys, unit = view.fields[keys].unit;
  const choices = new Map();
  for (const row of view.rows) {
    const [from, below, count] = row.slice(keys);
    const key = row.slice(0, keys).join(' ') || UNKNOWN;
    for (const choice of [view.facts.may_be_summed && 'All', keys > 0 && key].filter(Boolean)) {
      if (!choices.has(choice))
        choices.set(choice, []);
      choices.get(choice).push({from, below, count});
    }
  }
  const chart = element('div');
  const chooser = menu(view.fields.slice(0, keys).map(field => field.name).join(', '), [...choices],
    buckets => fill(chart, histogram(buckets, unit, unit === 'seconds' ? 'waiting' : 'messaging')));
  return element('div.stack', {'data-table': name},
    element('div.controls.heading',
      element('h3', HISTOGRAM_TITLES.get(name) || `${name}: ${view.help}`), chooser),
    chart);
}

export function histogramsCard() {
  const all = views.filter(({name}) => name.startsWith('histogram '));
  return all.length > 0 && card('histograms', 'Histograms', 'Sizes and durations',
    note(`Counts summed over the ranks${isDifference ? ', after less before' : ''}. ` +
      'A bucket holds its lower bound and not its upper one.'),
    element('div.columns', all.map(histogramOf)));
}
