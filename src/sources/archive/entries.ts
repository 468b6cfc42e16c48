export interface Entry {
  path: string;
  type: "file" | "folder" | "link" | "submodule" | "other";
  size: number;
}

/** Goes through an archive in order. Where `visit` returns a function, that is given the entry's content. */
export type ReadEntries = (visit: (entry: Entry) => ((content: Buffer) => void) | undefined) => Promise<void>;

/** Turns an entry's path into its path in the package, in parts. Null where it could land outside. */
export type Layout = (entryPath: string) => string[] | null;

export interface Archive {
  read: ReadEntries;
  /** `paths` are those of its regular files. */
  layoutOf(paths: string[]): Layout;
}
