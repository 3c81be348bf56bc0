// The share of time that each group of calls takes, under each pixel of the timeline.
import {channels} from './dom.js';
import {GROUPS} from './kinds.js';

export class Shares {
  /** `x` is in seconds and `y` in lanes. Lanes too thin to draw share a band, as their mean. */
  constructor(x, y) {
    Object.assign(this, {x, y, width: Math.ceil(x.length), each: y.itemsPerBand(2)});
    this.bands = Math.ceil(y.span / this.each);
    this.shares = new Float32Array(this.bands * this.width * GROUPS.length);
  }

  /** The lanes of a band, from the first to one past the last. */
  lanesOf(band) {
    const first = this.y.from + band * this.each;
    return [first, Math.min(first + this.each, this.y.to)];
  }

  bandOf(lane) {
    return Math.floor((lane - this.y.from) / this.each);
  }

  /** By group. */
  at(band, column) {
    const start = (band * this.width + column) * GROUPS.length;
    return this.shares.subarray(start, start + GROUPS.length);
  }

  /** Each of `count` lanes spent `share` of the time from `began` to `ended` in that group. */
  add(lane, count, began, ended, group, share) {
    const {x, y} = this;
    const left = Math.max(x.pixel(began) - x.start, 0);
    const right = Math.min(x.pixel(ended) - x.start, this.width);
    const top = Math.max(lane, y.from), bottom = Math.min(lane + count, y.to);
    if (left >= right || top >= bottom)
      return;
    for (let band = this.bandOf(top); band <= this.bandOf(bottom - 1); band++) {
      const [first, end] = this.lanesOf(band);
      const weight = share * (Math.min(end, bottom) - Math.max(first, top)) / (end - first);
      for (let column = Math.floor(left); column < right; column++) {
        this.shares[(band * this.width + column) * GROUPS.length + group] +=
          weight * (Math.min(column + 1, right) - Math.max(column, left));
      }
    }
  }

  /** The groups are stacked from the bottom of a band, in `rows` pixels; in one, they blend. */
  image(rows) {
    const colours = GROUPS.map(({colour}) => channels(colour));
    const image = new ImageData(this.width, this.bands * rows);
    for (let cell = 0; cell < this.bands * this.width; cell++) {
      const band = Math.floor(cell / this.width), column = cell % this.width;
      let level = 0;
      this.at(band, column).forEach((share, group) => {
        const top = Math.min(level + share * rows, rows);
        for (let row = Math.floor(level); row < top && top > level; row++) {
          const at = 4 * (((band + 1) * rows - 1 - row) * this.width + column);
          const cover = 255 * (Math.min(row + 1, top) - Math.max(row, level));
          const before = image.data[at + 3];
          for (let c = 0; c < 3; c++) {
            image.data[at + c] =
              (image.data[at + c] * before + colours[group][c] * cover) / (before + cover);
          }
          image.data[at + 3] = before + cover;
        }
        level = top;
      });
    }
    return image;
  }

  /** `extent(first, end)` gives the top and the height of those lanes. */
  draw(pen, extent) {
    const [, height] = extent(...this.lanesOf(0));
    const rows = height >= 8 ? height : 1;
    const canvas = Object.assign(document.createElement('canvas'),
      {width: this.width, height: this.bands * rows});
    canvas.getContext('2d').putImageData(this.image(rows), 0, 0);
    pen.imageSmoothingEnabled = false;
    for (let band = 0; band < this.bands; band++) {
      const [top, tall] = extent(...this.lanesOf(band));
      pen.drawImage(canvas, 0, band * rows, this.width, rows, this.x.start, top, this.width, tall);
    }
  }
}
