/** "a", "a and b", "a, b, c and 4 more". */
export function listed(items: string[], limit = 3, joint = "and"): string {
  const all = [...new Set(items)];
  const shown = all.length > limit + 1 ? [...all.slice(0, limit), `${all.length - limit} more`] : all;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${joint} ${shown.at(-1)}`;
}

/** Opens a sentence. A setting is a variable, a flag, a word on the command line, or a phrase such as "the entry point x.js". */
export function withSettings(settings: string[]): string {
  const isWord = (name = "") => /^[a-z][\w-]*$/.test(name);
  const names = settings.flatMap((name, index) => {
    const next = settings[index + 1];
    if (name.startsWith("-")) return `${name.replace(/=$/, "")}${isWord(next) ? ` ${next}` : ""}`;
    if (name === "arguments") return "arguments on the command line";
    if (!isWord(name)) return name;
    return settings[index - 1]?.startsWith("-") ? [] : `the argument \`${name}\``;
  });
  return `With ${listed(names)}${names.some((name) => name.includes(" ")) ? "" : " set"}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Splits `getFileURL`, `get_file_url` and `get-file.url` alike into lower-case words, joined by spaces. */
export function spaced(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}
