import { type Installation, InstallError, type Job } from "../types.ts";

export async function installGo(_: Job): Promise<Installation> {
  throw new InstallError("Go servers cannot be started yet.");
}
