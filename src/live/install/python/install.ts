import { type Installation, InstallError, type Job } from "../types.ts";

export async function installPython(_: Job): Promise<Installation> {
  throw new InstallError("Python servers cannot be started yet.");
}
