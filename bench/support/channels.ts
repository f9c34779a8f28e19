/** Generated channel files, in three states of repair. */

const words = "tide harbour ferry notice gale berth light buoy chart anchor pilot crossing timetable weather".split(
  " ",
);

function phrase(seed: number, length: number): string {
  return Array.from({ length }, (_, i) => words[(seed * 7 + i * i * 3 + i) % words.length]).join(" ");
}

const itemForms = {
  /** Well-formed, in the reference's own style. */
  clean: (i: number) => `
    <ITEM HREF="news/${1997 + (i % 3)}/notice-${i}.html" LASTMOD="1998-0${1 + (i % 9)}-1${i % 10}T03:04" LEVEL="${i % 2}">
      <TITLE>${phrase(i, 4)}</TITLE>
      <ABSTRACT>${phrase(i + 1, 12)}.</ABSTRACT>
      <LOGO HREF="images/page.gif" STYLE="ICON"/>
    </ITEM>`,
  /** Well-formed, with whole URLs, references and wrapped text. */
  wordy: (i: number) => `
    <ITEM HREF="https://www${i % 4}.quay.test/read.asp?id=${i}&amp;from=channel" PRECACHE="Yes">
      <TITLE>Café &amp; ${phrase(i, 3)}</TITLE>
      <ABSTRACT>
        ${phrase(i, 10)} &#8212;
        ${phrase(i + 2, 10)}.
      </ABSTRACT>
    </ITEM>`,
  /** A fault on every line. */
  faulty: (i: number) => `
    <Item HREF=news\\notice-${i}.html LASTMODE="1997.08.19T14:19-0800" LEVEL="${4 + i}">
      <Title>R&D ${phrase(i, 4)}</TITLE>
      <ABSTRCT>${phrase(i + 1, 12)}</ABSTRCT>
      <ICON HREF="images/page.gif">`,
};

export type Form = keyof typeof itemForms;

export function channelFile(items: number, form: Form = "clean"): string {
  let text = `<?xml version="1.0" encoding="UTF-8"?>\n<CHANNEL HREF="index.html" BASE="https://quay.test/">
  <TITLE>Quay</TITLE>
  <SCHEDULE><INTERVALTIME HOUR="6"/><LATESTTIME HOUR="2"/></SCHEDULE>`;
  for (let first = 0; first < items; first += 50) {
    text += `\n  <CHANNEL HREF="section-${first}.html"><TITLE>${phrase(first, 2)}</TITLE>`;
    for (let i = first; i < Math.min(items, first + 50); i++) text += itemForms[form](i);
    text += "\n  </CHANNEL>";
  }
  return `${text}\n</CHANNEL>\n`;
}
