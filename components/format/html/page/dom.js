// Building the page. Strings only ever become text nodes, so no name can become markup.

/** `element('p.note', {title}, child...)`. Children that are null or false are passed over. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0] && children[0].constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (typeof value === 'function')
        node.addEventListener(name, value);
      else if (value !== null)
        node.setAttribute(name, value);
    }
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.textContent = '';
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false && child !== undefined)
      node.append(child);
  }
  return node;
}

/** A part of the page, which the top bar links to as `link`. A menu may follow the title. */
export function card(id, link, title, ...content) {
  const [words, chooser] = [title].flat();
  return element('section.card', {id, 'data-link': link},
    element('div.controls.heading', element('h2', words), chooser), content);
}

export const note = text => element('p.note', text);

/** What was left out of a sheet, or merged in it. */
export const reductions = sheet => sheet.notes.map(text => element('p.reduced', text));

/** A labelled menu of `[text, value]`, which is hidden if it offers no choice. */
export function menu(label, options, choose, first = 0) {
  const select = element('select', {change: () => choose(options[select.selectedIndex][1])},
    options.map(([text]) => element('option', text)));
  select.selectedIndex = first;
  choose(options[first][1]);
  return element('label', {hidden: options.length > 1 ? null : ''},
    element('span.faint', `${label} `), select);
}

/** Built when it is first opened. */
export function folded(title, build) {
  const node = element('details', element('summary', title));
  node.addEventListener('toggle', () => node.append(build()), {once: true});
  return node;
}

/** Of things with a `name` and a theme's `colour`. */
export function legend(entries) {
  return element('div.legend', entries.map(({name, colour}) =>
    element('span', element('i.swatch', {style: `background: var(--${colour})`}), name)));
}

/** A bar for `value`, on a scale from `least` to `most` that includes zero. */
export function meter(value, least, most, colour) {
  const percent = length => `${100 * length / (most - least || 1)}%`;
  const style = `left: ${percent(Math.min(value, 0) - least)}; ` +
    `width: ${percent(Math.abs(value))}; background: var(--${colour})`;
  return element('span.meter', value !== 0 && element('i', {style}));
}

/** For a canvas, which cannot use the theme's variables itself. */
export function themed(colour) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${colour}`).trim();
}

export function channels(colour) {
  return [1, 3, 5].map(at => parseInt(themed(colour).substr(at, 2), 16));
}
