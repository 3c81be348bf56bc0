// One direction of a chart, and the part of it that is in view.
import {figure, moment} from './units.js';

function roundStep(least, unit) {
  if (unit === 'bytes')
    return 2 ** Math.ceil(Math.log2(least));
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(factor => factor * power >= least * (1 - 1e-9));
}

export class Axis {
  /**
   * With `label(i)` it is a row of items, of which item i lies from i to i + 1; else it is in
   * `unit`. It zooms only if it has a `narrowest` span.
   */
  constructor({first = 0, last, label = null, unit = '', narrowest = null, upward = false}) {
    Object.assign(this, {first, last: last > first ? last : first + 1, label, unit, upward});
    this.narrowest = narrowest;
    this.zooms = narrowest !== null && narrowest < this.last - first;
    this.place(0, 1);
    this.reset();
  }

  /** Where it lies on the canvas. */
  place(start, length) {
    Object.assign(this, {start, length});
  }

  get span() {
    return this.to - this.from;
  }

  pixel(value) {
    const part = (value - this.from) / this.span;
    return this.start + this.length * (this.upward ? 1 - part : part);
  }

  value(pixel) {
    const part = (pixel - this.start) / this.length;
    return this.from + this.span * (this.upward ? 1 - part : part);
  }

  holds(pixel) {
    return pixel >= this.start && pixel < this.start + this.length;
  }

  reset() {
    this.from = this.first;
    this.to = this.last;
  }

  /** Brings `span` around `middle` into view, as far as the axis allows. */
  show(middle, span) {
    if (!this.zooms)
      return;
    const fit = this.label ? Math.round : value => value;
    const kept = Math.min(Math.max(fit(span), this.narrowest), this.last - this.first);
    this.from = Math.max(Math.min(fit(middle - kept / 2), this.last - kept), this.first);
    this.to = this.from + kept;
  }

  select(pixel, otherPixel) {
    let [from, to] = [pixel, otherPixel].map(at =>
      Math.min(Math.max(this.value(at), this.from), this.to)).sort((a, b) => a - b);
    if (this.label)
      [from, to] = [Math.floor(from), Math.ceil(to)];
    this.show((from + to) / 2, to - from);
  }

  /** What is at `pixel` stays there. */
  zoom(factor, pixel = this.start + this.length / 2) {
    const fixed = this.value(pixel);
    const span = !this.label ? this.span / factor :
      (factor > 1 ? Math.floor : Math.ceil)(this.span / factor);
    this.show(fixed + (this.from + this.span / 2 - fixed) * span / this.span, span);
  }

  /** By a part of what is in view, and at least one item. */
  move(part) {
    const distance = this.label ? Math.sign(part) * Math.ceil(Math.abs(part) * this.span) :
      part * this.span;
    this.show(this.from + this.span / 2 + distance, this.span);
  }

  /** How many items must share a band, for each band to have `pixels`. */
  itemsPerBand(pixels) {
    return Math.max(1, Math.ceil(this.span * pixels / this.length));
  }

  /** `[pixel, text]`, at least `gap` pixels apart. */
  ticks(gap) {
    const whole = this.label || this.unit === '' || this.unit === 'bytes';
    const step = Math.max(roundStep(this.span * gap / this.length, this.unit), whole ? 1 : 0);
    const ticks = [];
    for (let i = Math.ceil(this.from / step); i * step <= this.to - (this.label ? 1 : 0); i++) {
      const value = i * step;
      ticks.push(this.label ? [this.pixel(value + 0.5), this.label(value)] :
        [this.pixel(value), value === 0 ? '0' : this.unit !== 'seconds' ? figure(value, this.unit) :
          moment(value, step, Math.max(-this.from, this.to))]);
    }
    return ticks;
  }
}
