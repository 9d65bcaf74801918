const ROW = 28;
const BAR = 220;
const LABEL = 90;
const PANEL = LABEL + BAR + 70;

function panel(x, title, rows, max) {
  const scale = (value) => (x + LABEL + (BAR * value) / max).toFixed(1);
  const bars = rows.map(({ name, value, label, interval }, i) => {
    const y = 44 + i * ROW;
    const colour = name === 'handrail' ? '#2563eb' : '#9ca3af';
    return [
      `<text x="${x + LABEL - 8}" y="${y + 14}" text-anchor="end">${name}</text>`,
      `<rect x="${x + LABEL}" y="${y}" width="${((BAR * value) / max).toFixed(1)}" height="18" fill="${colour}"/>`,
      interval ? `<path d="M${scale(interval[0])} ${y + 9}H${scale(interval[1])}" stroke="#111827"/>` : '',
      `<text x="${Number(scale(interval?.[1] ?? value)) + 6}" y="${y + 14}">${label}</text>`,
    ].join('');
  });
  return [`<text x="${x + LABEL}" y="26" font-weight="bold">${title}</text>`, ...bars].join('\n');
}

/** Two bar charts as SVG: tasks solved, and time for each solved task. */
export function chart(summaries) {
  const solved = summaries.map((one) => ({
    name: one.variant,
    value: one.solved / one.trials,
    label: `${one.solved}/${one.trials}`,
    interval: one.solvedInterval,
  }));
  const time = summaries.map(({ variant, secondsPerSolved }) => ({
    name: variant,
    value: secondsPerSolved ?? 0,
    label: secondsPerSolved === null ? 'none solved' : `${Math.round(secondsPerSolved)} s`,
  }));
  const [width, height] = [2 * PANEL, 56 + summaries.length * ROW];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="13" role="img">
<title>Tasks solved and seconds per solved task, by agent</title>
<rect width="${width}" height="${height}" fill="#fff"/>
${panel(0, 'Tasks solved, with 95% interval', solved, 1)}
${panel(PANEL, 'Seconds per solved task', time, Math.max(1, ...time.map((row) => row.value)))}
</svg>
`;
}
