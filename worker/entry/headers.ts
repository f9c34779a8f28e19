// Headers cross to Go and back as one text, with a "name: value" on each line.

export function linesOf(headers: Headers): string {
  let lines = "";
  for (const [name, value] of headers) lines += `${name}: ${value}\n`;
  return lines;
}

export function headersOf(lines: string): [string, string][] {
  return lines
    .split("\n")
    .slice(0, -1)
    .map((line) => [line.slice(0, line.indexOf(":")), line.slice(line.indexOf(":") + 2)]);
}
