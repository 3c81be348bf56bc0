// Zooming and moving a chart by pointer, keyboard and buttons.
import {element} from './dom.js';

const HELP = 'Drag to zoom, shift-drag to move, ctrl-wheel to zoom at the pointer. ' +
  'Keys: + and \u2212 zoom, arrows move, 0 shows all.';

function followPointer({canvas, box, x, y, main, changed, point}) {
  const at = event => {
    const {left, top} = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  let drag = null;
  /** The axes that a drag to `to` is long enough to mean, each with its two ends. */
  const dragged = to => [x, y].map((axis, i) =>
    axis.zooms && Math.abs(to[i] - drag.start[i]) > 8 ? [drag.start[i], to[i]] : null);

  canvas.addEventListener('pointerdown', event => {
    if (event.button !== 0)
      return;
    canvas.setPointerCapture(event.pointerId);
    drag = {start: at(event), moves: event.shiftKey, from: [x.from, y.from]};
    point(at(event));
  });
  canvas.addEventListener('pointermove', event => {
    const to = at(event);
    point(drag ? null : to);
    if (drag && drag.moves) {
      [x, y].forEach((axis, i) => axis.show(
        drag.from[i] + axis.span * (0.5 + (drag.start[i] - to[i]) / axis.length), axis.span));
      changed();
    } else if (drag) {
      const ranges = dragged(to);
      const [across, down] = [x, y].map((axis, i) =>
        ranges[i] || [axis.start, axis.start + axis.length]);
      box.hidden = !ranges.some(Boolean);
      Object.assign(box.style, {
        left: `${Math.min(...across)}px`, width: `${Math.abs(across[1] - across[0])}px`,
        top: `${Math.min(...down)}px`, height: `${Math.abs(down[1] - down[0])}px`});
    }
  });
  const endDrag = () => {
    drag = null;
    box.hidden = true;
  };
  canvas.addEventListener('pointerup', event => {
    if (drag && !drag.moves) {
      dragged(at(event)).forEach((range, i) => range && [x, y][i].select(...range));
      changed();
    }
    endDrag();
  });
  canvas.addEventListener('pointercancel', endDrag);
  canvas.addEventListener('pointerleave', event => event.pointerType === 'mouse' && point(null));
  canvas.addEventListener('wheel', event => {
    if (!event.ctrlKey || main.length === 0)
      return;
    event.preventDefault();
    const factor = Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 120);
    main.forEach(axis => axis.zoom(factor, at(event)[axis === x ? 0 : 1]));
    changed();
  }, {passive: false});
}

/**
 * Returns the buttons. Calls `changed()` after an axis has, and `point([x, y] or null, marked)`
 * with the pixel to describe. With `square`, both axes zoom as one.
 */
export function steer({canvas, box, x, y, square, changed, point}) {
  const main = (square || !x.zooms ? [x, y] : [x]).filter(axis => axis.zooms);
  followPointer({canvas, box, x, y, main, changed, point});

  const actions = new Map([
    ['+', () => main.forEach(axis => axis.zoom(2))],
    ['=', () => main.forEach(axis => axis.zoom(2))],
    ['-', () => main.forEach(axis => axis.zoom(0.5))],
    [']', () => y.zoom(2)],
    ['[', () => y.zoom(0.5)],
    ['0', () => [x, y].forEach(axis => axis.reset())],
  ]);
  // The arrows move a mark that the tip describes, and at the edge they move the view.
  const mark = [0.5, 0.5];
  const nudge = (i, direction) => () => {
    const axis = [x, y][i];
    const steps = axis.label ? Math.min(axis.span, 20) : 20;
    const step = Math.min(Math.floor(mark[i] * steps), steps - 1) + direction;
    if (step >= 0 && step < steps)
      mark[i] = (step + 0.5) / steps;
    else
      axis.move(direction / 4);
  };
  actions.set('ArrowLeft', nudge(0, -1)).set('ArrowRight', nudge(0, 1))
    .set('ArrowUp', nudge(1, -1)).set('ArrowDown', nudge(1, 1));

  canvas.addEventListener('keydown', event => {
    if (!actions.has(event.key) || event.metaKey || (event.ctrlKey && !event.altKey))
      return;
    event.preventDefault();
    actions.get(event.key)();
    changed();
    point([x, y].map((axis, i) => axis.start + mark[i] * axis.length), true);
  });
  canvas.addEventListener('blur', () => point(null));

  const button = (text, title, action) => element('button', {title, 'aria-label': title,
    click: () => {
      action();
      changed();
    }}, text);
  const moving = x.zooms ? x : y;
  return main.length > 0 && element('span.buttons.end',
    y.zooms && !main.includes(y) && [
      button('Fewer ranks', 'Fewer ranks', actions.get(']')),
      button('More ranks', 'More ranks', actions.get('['))],
    !square && [
      button(x.zooms ? '\u2190' : '\u2191', 'Move back', () => moving.move(-0.5)),
      button(x.zooms ? '\u2192' : '\u2193', 'Move on', () => moving.move(0.5))],
    button('+', 'Zoom in', actions.get('+')),
    button('\u2212', 'Zoom out', actions.get('-')),
    button('All', 'Show all', actions.get('0')),
    element('span.note', {title: HELP}, '\u00a0drag to zoom'));
}
