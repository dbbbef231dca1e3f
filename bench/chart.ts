// The README's chart: bugs caught, beside what catching them costs.
import { BUG_COUNT, type BugCount } from "./bugs";
import {
  BASELINE,
  comparedCompilers,
  label,
  meanRatio,
  runTime,
  type WorkloadResults,
  worstRatio,
} from "./results";

const PANEL_WIDTH = 440;
const LABEL_WIDTH = 150;
const LONGEST_BAR = 150;
const ROW_HEIGHT = 28;
const TOP = 44;

interface Bar {
  tool: string;
  value: number;
  text: string;
}

function panel(index: number, title: string, bars: Bar[], largest: number): string {
  const rows = bars.map(({ tool, value, text }, row) => {
    const y = TOP + row * ROW_HEIGHT;
    const length = Math.round((LONGEST_BAR * value) / largest);
    const colour = tool === "weavec" ? "#0969da" : tool === "no-runtime" ? "#80b6f4" : "#9aa4af";
    return (
      `<text x="${LABEL_WIDTH - 8}" y="${y + 14}" text-anchor="end">${label(tool)}</text>` +
      `<rect x="${LABEL_WIDTH}" y="${y}" width="${length}" height="20" rx="2" fill="${colour}"/>` +
      `<text x="${LABEL_WIDTH + length + 6}" y="${y + 14}">${text}</text>`
    );
  });
  const heading = `<text x="16" y="26" font-weight="bold">${title}</text>`;
  return [`<g transform="translate(${index * PANEL_WIDTH})">`, heading, ...rows, "</g>"].join("\n");
}

export function chart(workloads: WorkloadResults, bugs: Record<string, BugCount>): string {
  const caught = Object.entries(bugs)
    .map(([tool, { found }]) => ({ tool, value: found, text: `${found}` }))
    .sort((a, b) => b.value - a.value);
  const times = [BASELINE, ...comparedCompilers(workloads)]
    .map((tool) => {
      const value = meanRatio(workloads, tool, runTime);
      const worst = tool === BASELINE ? "" : `, worst ${worstRatio(workloads, tool, runTime).toFixed(2)}×`;
      return { tool, value, text: `${value.toFixed(2)}×${worst}` };
    })
    .sort((a, b) => a.value - b.value);
  const height = TOP + ROW_HEIGHT * Math.max(caught.length, times.length) + 8;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${2 * PANEL_WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Bugs caught and run time, by tool</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${panel(0, `Bugs caught, of ${BUG_COUNT} (more is better)`, caught, BUG_COUNT)}
${panel(1, "Mean run time against clang -O2 (less is better)", times, times[times.length - 1].value)}
</svg>
`;
}
