// The heat map of who sent to, accessed or waited for whom.
import {Axis} from './axis.js';
import {findView, isDifference, records, views} from './data.js';
import {card, channels, element, fill, menu, note, reductions, themed} from './dom.js';
import {plot} from './plot.js';
import {columnOf, table} from './table.js';
import {figure, greatest, rankRange, signed, smallest, total} from './units.js';

const RELATIONS = new Map([
  ['transport.peers', {name: 'Point-to-point', row: 'sender', verb: 'to', column: 'receiver',
    help: 'Point-to-point traffic as it was sent, without collective operations.'}],
  ['rma.targets', {name: 'One-sided', row: 'origin', verb: 'to', column: 'target',
    help: 'Puts, gets and atomics, in both directions.'}],
  ['waits.causes', {name: 'Waiting', row: 'waiting rank', verb: 'for', column: 'late rank',
    help: 'Waiting, charged to the rank that first caused it.'}],
]);

/** The colour `part` of the way along `stops`. */
function blend(stops, part) {
  const at = part * (stops.length - 1), i = Math.min(Math.floor(at), stops.length - 2);
  const mixed = stops[i].map((from, c) => from + (stops[i + 1][c] - from) * (at - i));
  return `rgb(${mixed.map(Math.round)})`;
}

/** Colours for `values`, by their logarithm if they span much, and the key to them. */
function heatScale(values, unit) {
  const sizes = values.map(Math.abs).filter(size => size > 0);
  const most = greatest(sizes), least = smallest(sizes, most), logarithmic = most > 100 * least;
  const part = size => logarithmic ? Math.log(size / least) / Math.log(most / least) :
    size / (most || 1);
  const ramps = isDifference ? [['outside', 'better'], ['outside', 'worse']] :
    [['heat-0', 'heat-1', 'heat-2']];
  const stops = ramps.map(ramp => ramp.map(channels));
  const names = isDifference ? ['better', 'outside', 'worse'] : ramps[0];
  return {
    colour: value => isDifference ?
      blend(stops[value < 0 ? 0 : 1], value === 0 ? 0 : 0.2 + 0.8 * part(Math.abs(value))) :
      blend(stops[0], value > 0 ? part(value) : 0),
    key: most > 0 && [
      figure(isDifference ? -most : logarithmic ? least : 0, unit),
      element('i.ramp', {style:
        `background: linear-gradient(90deg, ${names.map(name => `var(--${name})`)})`}),
      (isDifference ? signed : figure)(most, unit), logarithmic && ', logarithmic'],
  };
}

function heatMap(view, relation, measure) {
  const block = view.facts.block, present = records(findView('ranks')).map(({rank}) => rank);
  const size = Math.max(view.facts.size, greatest(present) + 1);
  const [x, y] = [0, 1].map(() => new Axis({last: Math.ceil(size / block),
    label: i => String(i * block), narrowest: size > 16 ? 2 : null}));
  const ranksOf = (axis, first, count) =>
    rankRange(first * block, Math.min(Math.min(first + count, axis.to) * block, size) - 1);
  const key = element('span.note');
  let cells = new Map(), each = 1;
  const cellAt = (row, column) =>
    Math.floor((row - y.from) / each) * size + Math.floor((column - x.from) / each);

  function draw(pen) {
    each = Math.max(x.itemsPerBand(4), y.itemsPerBand(4));
    cells = new Map();
    for (const pair of records(view)) {
      if (pair.row < y.from || pair.row >= y.to || pair.column < x.from || pair.column >= x.to)
        continue;
      const at = cellAt(pair.row, pair.column);
      cells.set(at, view.fields.slice(2).map(({name}, i) =>
        total([cells.has(at) ? cells.get(at)[i] : null, pair[name]])));
    }
    const index = view.fields.indexOf(measure) - 2;
    const scale = heatScale([...cells.values()].map(sums => sums[index]), measure.unit);
    fill(key, scale.key);
    pen.fillStyle = themed('wash');
    pen.fillRect(x.start, y.start, x.length, y.length);
    pen.fillStyle = themed('unknown');
    [...present, size].forEach((rank, i) => {
      const absent = i > 0 ? present[i - 1] + 1 : 0;
      if (rank > absent)
        pen.fillRect(x.start, y.pixel(absent / block), x.length,
          y.pixel(rank / block) - y.pixel(absent / block));
    });
    const edges = (axis, i) => [i, i + 1].map(n => Math.round(axis.pixel(axis.from + n * each)));
    for (const [at, sums] of cells) {
      const [left, right] = edges(x, at % size), [top, bottom] = edges(y, Math.floor(at / size));
      const gap = right - left > 10 ? 1 : 0;
      pen.fillStyle = sums[index] === null ? themed('unknown') : scale.colour(sums[index]);
      pen.fillRect(left, top, right - left - gap, bottom - top - gap);
    }
    const side = each * block;
    return `Rows are the ${relation.row}s and columns the ${relation.column}s.` +
      (side > 1 ? ` Each cell is the sum of ${side} \u00d7 ${side} ranks.` : '') +
      (present.length < size ? ' Grey rows are ranks that the page lacks.' : '');
  }

  function describe(across, down) {
    const [column, row] = [[x, across], [y, down]].map(([axis, at]) =>
      axis.from + Math.floor((at - axis.from) / each) * each);
    const sums = cells.get(cellAt(row, column));
    return [`${ranksOf(y, row, each)} ${relation.verb} ${ranksOf(x, column, each)}`,
      ...sums ? view.fields.slice(2).map(({name, unit}, i) =>
        `${(isDifference ? signed : figure)(sums[i], unit)} ${unit ? '' : name}`) :
        ['nothing on record']];
  }

  return plot({label: `${relation.name}: ${measure.name} by pair of ranks`, x, y, square: true,
    height: Math.min(140 + 30 * size, 500), draw, describe, key});
}

function pairTable(view, relation, measure) {
  const {block, size} = view.facts;
  const side = field => columnOf(relation[field], field, {unit: '', plain: true,
    show: (_, i) => rankRange(i * block, Math.min((i + 1) * block, size) - 1)});
  return table([side('row'), side('column'), ...view.fields.slice(2).map(({name, unit}) =>
    columnOf(name, name, {unit, show: isDifference && ((_, value) => signed(value, unit))}))],
  [...records(view)].sort((a, b) => Math.abs(b[measure.name]) - Math.abs(a[measure.name])),
  {atFirst: 14, sortedOn: isDifference ? null : measure.name});
}

export function matrixCard() {
  const choices = views.filter(({name}) => name.startsWith('matrix ')).flatMap(view => {
    const relation = RELATIONS.get(view.name.replace('matrix ', ''));
    return view.fields.slice(2).map(measure =>
      [`${relation.name}: ${measure.name}`, [view, relation, measure]]);
  });
  if (choices.length === 0)
    return null;
  const content = element('div.stack');
  const choice = menu('Show', choices, ([view, relation, measure]) => fill(content,
    note(relation.help + (isDifference ? ' After less before.' : '')), reductions(view),
    element('div.columns', [heatMap, pairTable].map(part => part(view, relation, measure)))));
  return card('matrix', 'Who to whom', ['Who to whom', choice], content);
}
