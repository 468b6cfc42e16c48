/** As one word of a command that the user may paste. */
export const shellWord = (text: string): string =>
  /^(~\/)?[\w@./:=-]+$/.test(text)
    ? text
    : text.replace(/^(~\/)?(.*)$/s, (_, home = "", rest) => `${home}'${rest.replaceAll("'", "'\\''")}'`);
