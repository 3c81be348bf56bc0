// A chart on a canvas: its axes, its tip, and drawing it again when anything changes.
import {element, fill, themed} from './dom.js';
import {steer} from './steering.js';

const MARGIN = 52;
const CANVAS_FONT = '12px system-ui, "Liberation Sans", sans-serif';

function drawAxes(pen, x, y) {
  pen.textBaseline = 'middle';
  pen.textAlign = 'right';
  for (const [at, text] of y.ticks(y.label ? 16 : 32)) {
    pen.fillStyle = themed('faint');
    pen.fillText(text, x.start - 7, at, x.start - 8);
    pen.fillStyle = themed('rule');
    if (!y.label)
      pen.fillRect(x.start, Math.floor(at), x.length, 1);
  }
  pen.textAlign = 'center';
  for (const [at, text] of x.ticks(x.label ? 44 : 100)) {
    const half = pen.measureText(text).width / 2;
    pen.fillStyle = themed('faint');
    pen.fillText(text, Math.min(at, x.start + x.length - half), y.start + y.length + 14);
    pen.fillStyle = themed('rule');
    if (!x.label)
      pen.fillRect(Math.floor(at), y.start, 1, y.length + 4);
  }
  pen.textAlign = 'left';
}

/**
 * `draw(pen)` paints between the Axes `x` and `y`, and returns a caption. `describe(x, y)` gives
 * the lines of the tip for those values. A `square` one is at most `height` wide, and `key` goes
 * above it.
 */
export function plot({label, x, y, height, square = false, draw, describe, key}) {
  const canvas = element('canvas', {tabindex: 0, role: 'application', 'aria-label': label});
  const box = element('div.box', {hidden: ''});
  const tip = element('div.tip', {hidden: '', role: 'status'});
  const frame = element('div.frame', canvas, box, tip);
  const caption = element('span.note.caption');

  function redraw() {
    const width = frame.clientWidth, ratio = window.devicePixelRatio;
    if (width <= MARGIN)
      return;
    x.place(MARGIN, Math.min(width - MARGIN, square ? height : Infinity));
    y.place(8, square ? x.length : height);
    const whole = y.start + y.length + 24;
    canvas.style.height = `${whole}px`;
    canvas.width = Math.round(width * ratio);
    canvas.height = Math.round(whole * ratio);
    const pen = canvas.getContext('2d');
    pen.scale(ratio, ratio);
    pen.font = CANVAS_FONT;
    drawAxes(pen, x, y);
    pen.rect(x.start, y.start, x.length, y.length);
    pen.clip();
    fill(caption, draw(pen));
    tip.hidden = box.hidden = true;
  }

  function point(at, marked = false) {
    const lines = at && x.holds(at[0]) && y.holds(at[1]) &&
      describe(x.value(at[0]), y.value(at[1]));
    tip.hidden = !lines;
    box.hidden = !marked;
    if (marked)
      box.style.cssText = `left: ${at[0] - 4}px; top: ${at[1] - 4}px; width: 9px; height: 9px`;
    if (!lines)
      return;
    fill(tip, lines.filter(Boolean).map(line => element('div', line)));
    const fits = at[0] + 14 + tip.offsetWidth <= frame.clientWidth;
    tip.style.left = `${Math.max(0, fits ? at[0] + 14 : at[0] - 14 - tip.offsetWidth)}px`;
    tip.style.top = `${at[1] + 14}px`;
  }

  const buttons = steer({canvas, box, x, y, square, changed: redraw, point});
  // Drawing sets the height, so it must come after the observer's turn.
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (frame.clientWidth !== drawnWidth)
      requestAnimationFrame(redraw);
    drawnWidth = frame.clientWidth;
  }).observe(frame);
  canvas.addEventListener('retheme', redraw);
  return element('div.plot.stack', element('div.controls', key, buttons), frame, caption);
}
