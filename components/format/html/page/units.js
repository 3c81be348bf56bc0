// Figures as people read them, as in mpitap/wording.hpp. Null is unknown.

export const UNKNOWN = '\u2013';

const grouped = new Intl.NumberFormat('en-US', {maximumFractionDigits: 1});
const small = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const TIME_UNITS = ['ns', '\u00b5s', 'ms', 's'];
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++)
    value /= step;
  const size = Math.abs(value);
  const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${size < 1 && size > 0 ? small.format(value) : value.toFixed(decimals)} ${units[unit]}`;
}

export function figure(value, unit = '') {
  if (value === null)
    return UNKNOWN;
  if (unit === 'seconds')
    return value === 0 ? '0 s' : scaled(value * 1e9, 1000, TIME_UNITS);
  if (unit === 'bytes')
    return scaled(Number(value), 1024, SIZE_UNITS);
  if (unit === 'percent')
    return value > 0 && value < 0.05 ? '<0.1%' : `${Number(value).toFixed(1)}%`;
  // A string is a whole number with more digits than JavaScript keeps.
  if (typeof value === 'string')
    return value;
  return (Math.abs(value) < 100 ? small : grouped).format(value);
}

export const signed = (value, unit) => (value > 0 ? '+' : '') + figure(value, unit);

/** A time with enough digits to tell it from one that is `step` later. */
export function moment(seconds, step, largest = seconds) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(largest) * 1e9) / 3)));
  const scale = 1e9 / 1000 ** unit;
  const decimals = Math.max(0, Math.min(3 * unit, Math.ceil(-Math.log10(step * scale) - 1e-6)));
  return `${(seconds * scale).toFixed(decimals)} ${TIME_UNITS[unit]}`;
}

export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;

/** From `first` to `last`, both included. */
export const rankRange = (first, last) =>
  first === last ? `rank ${first}` : `ranks ${first}\u2013${last}`;

/** Unknown if none of the values is known. */
export function total(values) {
  return values.reduce((sum, value) => value === null ? sum : sum + value, null);
}

/** Math.max takes only so many arguments. */
export const greatest = (values, floor = 0) =>
  values.reduce((most, value) => value !== null && value > most ? value : most, floor);
export const smallest = (values, ceiling = 0) =>
  values.reduce((least, value) => value !== null && value < least ? value : least, ceiling);
