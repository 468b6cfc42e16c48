// Newer releases of `fastmcp` publish a docstring's opening text, and what its sections say of each parameter.

const SECTION =
  /^(?:(Args|Arguments|Parameters|Params)|Returns?|Raises|Yields|Examples?|Attributes|Keyword Arg(?:ument)?s):[ \t]*\n(?=[ \t]+\S)/gim;
const PARAMETER = /^([ \t]+)\**(\w+)(?: \([^\n]*?\))?:[ \t]*(.*(?:\n\1[ \t]+\S.*)*)/gm;

export function parseDocstring(doc: string): { description: string; parameters: Map<string, string> } {
  const sections = [...doc.matchAll(SECTION)];
  const parameters = new Map<string, string>();
  for (const [index, section] of sections.entries()) {
    const body = section[1] ? doc.slice(section.index, sections[index + 1]?.index) : "";
    for (const [, , name = "", text = ""] of body.matchAll(PARAMETER))
      parameters.set(name, text.replace(/\n\s+/g, "\n").trim());
  }
  return { description: doc.slice(0, sections[0]?.index).trimEnd(), parameters };
}
