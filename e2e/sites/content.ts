// The text that the generated sites are built from.
const subjects = [
  "Tides",
  "Moorings",
  "Fog",
  "Lights",
  "Knots",
  "Charts",
  "Ferries",
  "Nets",
  "Buoys",
  "Locks",
  "Gulls",
];

export interface Chapter {
  slug: string;
  title: string;
  /** A sentence that no other chapter has. */
  sentence: string;
  markdown: string;
}

export function chapters(count: number): Chapter[] {
  return Array.from({ length: count }, (_, n) => {
    const subject = subjects[n % subjects.length];
    const title = n < subjects.length ? `${subject}` : `${subject} ${n}`;
    const sentence = `Notice ${n + 1} tells the harbour all about ${title.toLowerCase()}, in summer and in winter.`;
    const markdown = `${sentence}\n\n## Depths\n\n| Berth | Metres |\n|---|---|\n| North | ${n + 2} |\n\n## Signals\n\n\`\`\`js\nconst flag = "${title}";\n\`\`\`\n`;
    return { slug: title.toLowerCase().replace(" ", "-"), title, sentence, markdown };
  });
}
