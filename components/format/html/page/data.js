// What page.cpp wrote into the page.

const data = JSON.parse(document.getElementById('data').textContent);
const unpack = sheets => sheets.map(({about, rows}) => ({...about, rows}));

export const origin = data.origin;
export const isDifference = origin === 'difference';
export const sections = unpack(data.sections);
export const views = unpack(data.views);
export const tables = unpack(data.tables);

export const findView = name => views.find(sheet => sheet.name === name);
export const findTable = name => tables.find(sheet => sheet.name === name);

/** The rows as objects; none if there is no sheet. */
export function records(sheet) {
  if (!sheet)
    return [];
  sheet.records = sheet.records || sheet.rows.map(row => {
    const record = {};
    sheet.fields.forEach(({name}, i) => record[name] = i < row.length ? row[i] : null);
    return record;
  });
  return sheet.records;
}
