// Paths inside the sandbox.
export const HOME = "/home/user";
/** The working folder, unless a command names another. */
export const WORK = "/workspace";
/** For what is planted away from the home, the package and the working folder. */
export const OUTSIDE = "/srv";

export const isWithin = (file: string, folder: string) =>
  file === folder || file.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
