// Lists what the user dropped or picked, folders included.

export interface PathFile {
  path: string;
  file: File;
}

const maxFiles = 20_000;

/** Such as .git, inside the folder that was given. */
const isHidden = (path: string) => path.includes("/.");

export async function filesOf(from: DataTransfer | HTMLInputElement): Promise<PathFile[]> {
  // A drop's items and an input's files are gone after the first await.
  const all = Array.from(from.files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));
  const plain = all.filter(({ path }) => !isHidden(path));
  const entries = "items" in from ? Array.from(from.items).flatMap((item) => item.webkitGetAsEntry() ?? []) : [];
  const found = entries.some((entry) => entry.isDirectory) ? await walk(entries) : plain;
  if (found.length > maxFiles) throw new Error(`a folder may hold at most ${maxFiles} files`);
  return found;
}

async function walk(entries: FileSystemEntry[]): Promise<PathFile[]> {
  const found: PathFile[] = [];
  for (let entry = entries.pop(); entry && found.length <= maxFiles; entry = entries.pop()) {
    if (isHidden(entry.fullPath.slice(1))) continue;
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      found.push({ path: entry.fullPath.slice(1), file });
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const batch = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    for (let more = await batch(); more.length > 0; more = await batch()) entries.push(...more);
  }
  return found;
}
