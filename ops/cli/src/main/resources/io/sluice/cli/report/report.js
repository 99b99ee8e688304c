'use strict';
// Every label goes through a function or textContent, so no text is read as markup or as a template.
const BLUE = '#2a6fbb';
const COLOURS = [BLUE, '#e58a2e', '#3a9d6e', '#c9524f', '#8467b5', '#2aa3b0', '#c76ca6', '#8f8a2e', '#946b4d', '#8a96a3'];
const count = value => Number(value).toLocaleString('en-US');
const percent = value => (value === '' ? '–' : `${(100 * value).toFixed(value < 0.1 ? 1 : 0)}%`);
const distinct = values => [...new Set(values)];

function bytes(value) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${Number((value / 1000 ** power).toFixed(1))} ${['B', 'kB', 'MB', 'GB', 'TB', 'PB'][power]}`;
}

/** A link is [level, source, target, value]. One label is a node on each level that has it, in one colour. */
function sankey(links, format) {
  const labels = distinct(links.flatMap(([, source, target]) => [source, target]));
  const id = (level, label) => `${level} ${labels.indexOf(label)}`;
  const labelOf = name => labels[name.split(' ')[1]];
  const names = distinct(links.flatMap(([level, source, target]) => [id(level, source), id(level + 1, target)]));
  return {
    tooltip: {
      formatter: ({data, value}) => `${data.name ? labelOf(data.name) : `${labelOf(data.source)} → ${labelOf(data.target)}`}: ${format(value)}`,
    },
    series: {
      type: 'sankey', left: 0, right: 130, top: 16, bottom: 10, nodeAlign: 'left', draggable: false,
      nodeGap: Math.min(10, 120 / labels.length),
      label: {formatter: ({name}) => labelOf(name), width: 120, overflow: 'truncate'},
      lineStyle: {color: 'source', opacity: 0.25},
      emphasis: {focus: 'adjacency'},
      data: names.map(name => ({name, itemStyle: {color: COLOURS[name.split(' ')[1] % COLOURS.length]}})),
      links: links.map(([level, source, target, value]) => ({source: id(level, source), target: id(level + 1, target), value})),
    },
  };
}

const CHARTS = {
  funnel: rows => ({
    grid: {left: 0, right: 120, top: 16, bottom: 8, containLabel: true},
    xAxis: {show: false, max: 'dataMax'},
    yAxis: {type: 'category', inverse: true, data: rows.map(row => row.label), axisTick: {show: false}, axisLabel: {width: 180, overflow: 'truncate'}},
    tooltip: {
      formatter: ({dataIndex}) => {
        const row = rows[dataIndex];
        return `${row.label}\n${percent(row.step_rate)} of the step before` + (row.median_seconds ? `, after a median of ${count(row.median_seconds)} s` : '');
      },
    },
    series: {
      type: 'bar', color: BLUE, barMaxWidth: 48, data: rows.map(row => Number(row.users)),
      label: {show: true, position: 'right', formatter: ({dataIndex, value}) => `${count(value)} · ${percent(rows[dataIndex].rate)}`},
    },
  }),

  retention: rows => {
    const cohorts = rows.filter(row => row.period === '0');
    const daily = cohorts.every(row => row.cohort.endsWith(' 00:00:00'));
    const returns = rows.filter(row => row.period !== '0');
    const periods = distinct(returns.map(row => row.period));
    return {
      grid: {left: 0, right: 8, top: 16, bottom: 8, containLabel: true},
      xAxis: {type: 'category', position: 'top', data: periods.map(period => `+${period}`)},
      yAxis: {type: 'category', inverse: true, data: cohorts.map(row => `${row.cohort.slice(0, daily ? 10 : 16)} · ${count(row.users)}`)},
      visualMap: {show: false, min: 0, max: returns.reduce((most, row) => Math.max(most, row.rate), 0.01), inRange: {color: ['#eef4fb', BLUE]}},
      tooltip: {formatter: ({dataIndex}) => `${count(returns[dataIndex].users)} users, ${percent(returns[dataIndex].rate)}`},
      series: {
        type: 'heatmap', itemStyle: {borderColor: 'white', borderWidth: 1},
        label: {show: cohorts.length <= 16 && periods.length <= 10, formatter: ({value}) => percent(value[2])},
        data: returns.map(row => [periods.indexOf(row.period), cohorts.findIndex(first => first.cohort === row.cohort), Number(row.rate)]),
      },
    };
  },

  paths: rows => sankey(rows.map(row => [Number(row.step), row.source, row.target, Number(row.visits)]), count),

  shards: rows => ({
    color: ['#b4bfcb', BLUE],
    legend: {top: 4},
    grid: {left: 0, right: 8, top: 40, bottom: 8, containLabel: true},
    xAxis: {type: 'category', data: rows.map(row => `shard ${row.shard}`)},
    yAxis: {axisLabel: {formatter: bytes}},
    tooltip: {formatter: ({name, seriesName, value}) => `${name}, ${seriesName}: ${bytes(value)}`},
    series: ['before', 'after'].map(name => ({type: 'bar', name, data: rows.map(row => row[name])})),
  }),

  moves: rows => sankey(rows.map(row => [0, row.source, row.target, row.bytes]), bytes),
};

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const page = JSON.parse(document.getElementById('page').textContent);
const main = document.querySelector('main');
const heading = add(main, 'header');
document.title = page.title;
add(heading, 'h1', {textContent: page.title});
add(heading, 'p', {textContent: page.subtitle});

// All sections are laid out before any chart measures its place.
page.sections.map(section => [section, add(main, 'section', {className: section.chart})]).forEach(([section, box]) => {
  add(box, 'h2', {textContent: section.title});
  add(box, 'p', {textContent: section.rows.length ? section.note : 'There is nothing to show.'});
  if (section.rows.length) {
    const rows = section.rows.map(row => Object.fromEntries(section.header.map((name, i) => [name, row[i]])));
    const option = CHARTS[section.chart](rows);
    const chart = echarts.init(add(box, 'div', {className: 'chart'}), null, {renderer: 'svg'});
    chart.setOption({...option, animation: false, tooltip: {...option.tooltip, renderMode: 'richText', confine: true}});
    addEventListener('resize', () => chart.resize());
    const details = add(box, 'details');
    add(details, 'summary', {textContent: 'Figures'});
    const table = add(details, 'table');
    [section.header, ...section.rows].forEach((row, i) => {
      const line = add(table, 'tr');
      row.forEach(cell => add(line, i ? 'td' : 'th', {textContent: cell}));
    });
  }
});
