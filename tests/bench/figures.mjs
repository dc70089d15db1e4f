// How the benchmarks print their figures. A missed target makes the process exit with 1.
export const MB = 1024 * 1024;

export function quantile(values, share) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = share * (sorted.length - 1);
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

export const median = (values) => quantile(values, 0.5);

export const digits = (value) =>
  value >= 100 ? value.toFixed(0) : value.toPrecision(value >= 10 ? 3 : 2);
export const seconds = (value) => (value < 1 ? `${digits(1000 * value)} ms` : `${digits(value)} s`);
export const megabytes = (value) => `${digits(value / MB)} MB`;

export function judged(text, isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? text : `${text} MISSED`;
}

export function table(title, header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log(
    [`${title}\n`, line(header), line(header.map(() => "---")), ...rows.map(line), ""].join("\n"),
  );
}
