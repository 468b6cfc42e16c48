/** A pattern that matches just this text, with any flags. It is not for the inside of a character class. */
export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
