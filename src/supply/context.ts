import type { Analyser } from "../isolation/analyser.ts";
import type { Clients } from "../sources/clients.ts";
import type { AdvisoryFolder } from "./advisories/folder.ts";

export interface SupplyContext extends Clients {
  analyser: Pick<Analyser, "analyse">;
  /** OSV records on disk, which take the place of the advisory services. */
  advisories?: AdvisoryFolder | null | undefined;
}
