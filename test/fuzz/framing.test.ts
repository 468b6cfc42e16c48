import fc from "fast-check";
import { expect, test } from "vitest";
import { LineReader } from "../../src/guard/wire/lines.ts";
import { type Line, readLine } from "../../src/guard/wire/messages.ts";
import { anyPlace, damaged, runs } from "./damage.ts";

const CALL = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"é","arguments":{"a":[1.0,"\\":"]}}}';
const REPLY = '{"jsonrpc":"2.0","id":"1","result":{"tools":[{"name":"a"}]}}';
const LAST = '{"jsonrpc":"2.0","id":9,"method":"ping"}';

test("a damaged message passes only as it was judged, and costs the next one nothing", () => {
  const messages = fc.oneof(...[CALL, REPLY, `[${CALL},${REPLY}]`].map(damaged));
  const property = fc.property(messages, anyPlace, (text, place) => {
    const items: Line["items"] = [];
    const reader = new LineReader({ line: (line) => items.push(...readLine(line).items), tooLong() {} }, 4096);
    const bytes = Buffer.from(`${text}\n${LAST}\n`);
    reader.push(bytes.subarray(0, place % bytes.length));
    reader.push(bytes.subarray(place % bytes.length));
    expect(items.at(-1)).toMatchObject({ kind: "request", id: "9", text: LAST });
    for (const item of items) {
      if (item.kind === "unreadable") continue;
      const { method, params, result } = JSON.parse(item.text);
      expect(item.text).not.toMatch(/[\r\n]/);
      if (item.kind === "reply") expect([method, item.result]).toEqual([undefined, result ?? null]);
      else expect([item.method, item.params]).toEqual([method, params ?? {}]);
    }
  });
  fc.assert(property, runs(300));
});
