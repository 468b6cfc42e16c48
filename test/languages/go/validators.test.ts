import { expect, test } from "vitest";
import { seriousFindings } from "../../engine/support.ts";
import { reviewTool } from "./support.ts";

const SHELL = `run("echo " + word)`;

test.for([
  ["_, err := uuid.Parse(word); err != nil", SHELL, "github.com/google/uuid"],
  ["uuid.Validate(word) != nil", SHELL, "github.com/google/uuid"],
  [`_, err := time.Parse("2006-01-02", word); err != nil`, SHELL],
  ["_, err := time.Parse(time.RFC3339, word); err != nil", SHELL],
  ["_, err := hex.DecodeString(word); err != nil", SHELL, "encoding/hex"],
  ["!semver.IsValid(word)", SHELL, "golang.org/x/mod/semver"],
  ["_, err := semver.NewVersion(word); err != nil", SHELL, "github.com/Masterminds/semver/v3"],
  ["len(validation.IsDNS1123Label(word)) > 0", SHELL, "k8s.io/apimachinery/pkg/util/validation"],
  ["_, err := filepath.Localize(word); err != nil", `os.Remove("/var/a/" + word)`],
])("`%s` counts only where it refuses the text", ([failure, use, ...imports]) => {
  const findings = (then: string) => seriousFindings(reviewTool(`if ${failure} { ${then} }; ${use}`, "", imports));
  expect(findings("return nil")).toEqual([]);
  expect(findings(`log.Print("odd")`)).toHaveLength(1);
});
