// A bar for each rank. Ranks that are too many to draw apart share one.
import {Axis} from './axis.js';
import {legend, themed} from './dom.js';
import {plot} from './plot.js';
import {counted, figure, greatest, signed, smallest, total} from './units.js';
import {isDifference} from './data.js';

const knownOnes = values => values.filter(value => value !== null);

/** Ways for one bar to stand for several. */
export const MEAN = {
  name: 'the mean',
  of: values => values.length > 0 ? total(values) / values.length : null,
};
export const EXTREME = {
  name: 'the largest',
  of: values => values.reduce((most, value) =>
    most === null || Math.abs(value) > Math.abs(most) ? value : most, null),
};

/**
 * An item has a `label` for the axis, a `title`, `values` (one for each of `series`), and may have
 * `more` lines for its tip. Where items share a bar, a line spans the least and most of their
 * `spread.of(item)`.
 */
export function bars({label, items, series, unit, combine, spread = null, tallest = 400}) {
  const show = isDifference ? signed : figure;
  const stacked = sign => items.map(({values}) => total(values.filter(value => sign * value > 0)));
  const x = new Axis({first: smallest(stacked(-1)), last: greatest(stacked(1)), unit});
  const y = new Axis({last: items.length, label: i => items[i].label,
    narrowest: items.length * 16 > tallest ? 4 : null});

  function band(first) {
    const members = items.slice(first, Math.min(first + y.itemsPerBand(4), y.to));
    const spreads = spread && members.length > 1 ? knownOnes(members.map(spread.of)) : [];
    return {
      members,
      values: series.map((_, i) => combine.of(knownOnes(members.map(({values}) => values[i])))),
      range: spreads.length > 0 && [smallest(spreads, Infinity), greatest(spreads, -Infinity)],
    };
  }

  function draw(pen) {
    const colours = series.map(({colour}) => themed(colour));
    const each = y.itemsPerBand(4);
    for (let first = y.from; first < y.to; first += each) {
      const {members, values, range} = band(first);
      const room = y.pixel(first + members.length) - y.pixel(first);
      const gap = room > 12 ? Math.round(room / 5) : 1;
      const top = Math.round(y.pixel(first) + gap / 2);
      const height = Math.max(Math.round(y.pixel(first) + room + gap / 2) - gap - top, 1);
      const ends = [0, 0];
      values.forEach((value, i) => {
        const side = value < 0 ? 0 : 1;
        pen.fillStyle = colours[i];
        pen.fillRect(x.pixel(ends[side]), top, x.pixel(value || 0) - x.pixel(0), height);
        ends[side] += value;
      });
      pen.fillStyle = themed('ink');
      if (range)
        pen.fillRect(x.pixel(range[0]), top + height / 2 - 0.5,
          Math.max(x.pixel(range[1]) - x.pixel(range[0]), 1), 1);
      if (values.every(value => value === null)) {
        pen.fillStyle = themed('unknown');
        if (height >= 12)
          pen.fillText('unknown', x.pixel(0) + 4, top + height / 2);
        for (let at = x.start; height < 12 && at < x.start + x.length; at += 8)
          pen.fillRect(at, top, 3, height);
      }
    }
    return each > 1 && `Each bar is ${combine.name} of ${counted(each, 'rank')}` +
      (spread ? `, and its line spans their ${spread.name}.` : '.');
  }

  function describe(_, at) {
    const each = y.itemsPerBand(4);
    const {members, values, range} = band(y.from + Math.floor((at - y.from) / each) * each);
    const [first, last] = [members[0], members[members.length - 1]];
    const unknown = members.filter(item => knownOnes(item.values).length === 0).length;
    return [
      first === last ? first.title :
        `${first.title} to ${last.title}: ${combine.name} of ${members.length}`,
      ...series.map(({name}, i) => (values[i] !== 0 || series.length === 1) &&
        `${name}: ${values[i] === null ? 'unknown' : show(values[i], unit)}`),
      range && `Their ${spread.name}: ${show(range[0], unit)} to ${show(range[1], unit)}`,
      first !== last && unknown > 0 && `Unknown for ${unknown} of them`,
      ...(first === last && first.more || []),
    ];
  }

  return plot({label, x, y, height: Math.min(items.length * 28, tallest), draw, describe,
    key: series.length > 1 && legend(series)});
}
