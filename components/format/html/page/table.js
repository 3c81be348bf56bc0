// Tables that sort, filter and grow on demand.
import {element, fill, reductions} from './dom.js';
import {UNKNOWN, counted, figure} from './units.js';

const collator = new Intl.Collator('en', {numeric: true});

/** Unknown values come last in either direction. */
function sortedBy(rows, column, direction) {
  const compare = column.numeric ? (a, b) => a - b : collator.compare;
  return rows.map(row => [column.value(row), row])
    .sort(([a], [b]) => a === null || b === null ?
      (a === null) - (b === null) : direction * compare(a, b))
    .map(([, row]) => row);
}

function cellOf(column, row) {
  const value = column.value(row);
  const tag = column.numeric ? 'td.number' : column.prose ? 'td.prose' : 'td.text';
  if (value === null)
    return element(`${tag}.faint`, {title: 'unknown, or none'}, UNKNOWN);
  const shown = column.show ? column.show(row, value) :
    column.numeric && (column.unit || !column.plain) ? figure(value, column.unit) : String(value);
  return element(column.show && !column.numeric ? 'td.wide' : tag, {title: String(value)}, shown);
}

/** A row whose first cell opens `detail(row)` beneath it. */
function makeOpenable(line, row, detail) {
  let opened = null;
  const button = element('button', {'aria-expanded': false, click: () => {
    if (opened)
      opened.remove();
    opened = opened ? null : element('tr.detail',
      element('td', {colspan: line.cells.length}, element('div.stack', detail(row))));
    if (opened)
      line.after(opened);
    button.setAttribute('aria-expanded', opened !== null);
  }}, [...line.cells[0].childNodes]);
  line.cells[0].append(button);
}

/**
 * A column has a `name` and `value(row)`, and may have `numeric`, `unit`, `help`, `prose` (it
 * wraps), `plain` (it counts nothing), `worded` (its figures are text, and do not sort),
 * `show(row, value)`, and `words(row)` for the filter.
 */
export function table(columns, rows, {atFirst = 15, detail = null, sortedOn = null} = {}) {
  let ordered = rows, wanted = '', limit = atFirst;
  const body = element('tbody');
  const status = element('span.note', {role: 'status'});
  const more = element('button.more', {click: () => {
    limit *= 4;
    refresh();
  }}, 'Show more');

  const matches = row => columns.some(({value, words}) =>
    [value(row), words ? words(row) : null].some(text =>
      text !== null && String(text).toLowerCase().includes(wanted)));

  function refresh() {
    const found = wanted ? ordered.filter(matches) : ordered;
    fill(body, found.slice(0, limit).map(row => {
      const line = element('tr', columns.map(column => cellOf(column, row)));
      if (detail)
        makeOpenable(line, row, detail);
      return line;
    }));
    more.hidden = found.length <= limit;
    status.textContent = (more.hidden ? '' : `${figure(limit)} of `) +
      counted(found.length, wanted ? 'matching row' : 'row');
  }

  const headings = columns.map(column => {
    const click = () => {
      const was = heading.getAttribute('aria-sort');
      const down = was ? was === 'ascending' : column.numeric && !column.plain;
      headings.forEach(each => each.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', down ? 'descending' : 'ascending');
      ordered = sortedBy(ordered, column, down ? -1 : 1);
      refresh();
    };
    const heading = element(column.numeric ? 'th.number' : 'th',
      {scope: 'col', 'aria-sort': column.name === sortedOn ? 'descending' : null},
      element('button', {title: column.help || null, disabled: column.worded ? '' : null, click},
        column.name));
    return heading;
  });

  const filter = element('input', {type: 'search', placeholder: 'Filter', 'aria-label': 'Filter',
    input: () => {
      wanted = filter.value.toLowerCase();
      refresh();
    }});
  refresh();
  const controls = rows.length > atFirst && element('div.controls', filter, status, more);
  return element('div.stack', controls,
    element('div.scroller', element('table', element('thead', element('tr', headings)), body)));
}

/** A column that shows `record[field]`. */
export function columnOf(name, field, more = {}) {
  return {name, value: record => record[field], numeric: 'unit' in more, ...more};
}

/** Any sheet, by its own description. */
export function sheetTable(sheet, options) {
  const columns = sheet.fields.map((field, i) => ({...field, value: row => row[i],
    plain: field.key || /^(pid|line|identity)$|rank$/.test(field.name),
    worded: field.numeric && sheet.rows.some(row => Number.isNaN(Number(row[i]))),
    prose: sheet.rows.some(row => typeof row[i] === 'string' && row[i].length > 40)}));
  return element('div.stack', sheet.notes && reductions(sheet),
    table(columns, sheet.rows, options));
}
