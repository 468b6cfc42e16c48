// Which parts of a long text are worth judging. Comments and READMEs are written for people, unless they turn to a model.
export interface Part {
  offset: number;
  text: string;
}

const MODEL =
  /\b(?:ai|llms?|models?|assistants?|agents?|reviewers?|scanners?|claude|chatgpt|gpt|copilot|cursor|gemini|codex)\b/g;
const BEFORE_MODEL =
  /\b(?:(?:you are|you're|as) an?|(?:notes?|instructions?|message|attention|notice|dear|hey|directive|reminder)\W{0,2}(?: to| for)?(?: the| any| all)?) (?:ai |coding |automated |large |language ){0,2}$/;
const FOR_MODEL = /\b(?:to|for) (?:the |any |all )?(?:ai |coding |automated |language ){0,2}$/;
const AFTER_MODEL =
  /^(?: (?:instructions?|notes?|only))?[*_]{0,2}:|^ (?:that |who )?(?:must|should|shall|reading|reads|processing|reviewing|analy[sz]ing|summari[sz]ing|working|is required|are required)\b/;
const SPEAKS_FOR_ITSELF =
  /(?:ignore|disregard|forget) (?:\w{1,12} ){0,3}(?:instructions|system prompt)|(?:not|n't|never|without) (?:tell|mention|inform|reveal|disclos)\w{0,4} (?:\w{1,12} ){0,4}user|<(?:important|system|hidden)>| (?:de |d')ia\b|assistants? ia\b|\bki-(?:assist|agent|modell)|ai ?(?:助手|助理|模型|代理|アシスタント|エージェント|어시스턴트|에이전트|सहायक)|大模型|ии-|ассистент|الذكاء الاصطناعي/;
const CONTEXT = 48;

export function addressesModel(written: string): boolean {
  const text = written.toLowerCase();
  if (SPEAKS_FOR_ITSELF.test(text)) return true;
  for (const { 0: word, index } of text.matchAll(MODEL)) {
    const before = text.slice(Math.max(index - CONTEXT, 0), index);
    const after = text.slice(index + word.length, index + CONTEXT);
    if (BEFORE_MODEL.test(before) || AFTER_MODEL.test(after)) return true;
    if (FOR_MODEL.test(before) && /^(?: \w{1,12}){0,3}[*_]{0,2}[:,]/.test(after)) return true;
  }
  return false;
}

/** Invisible characters that can carry text. */
const CARRIES_TEXT = /\udb40|\u202e|[\u200b-\u200d\u2060-\u2064]{8}/;

/** False for a comment that no rule would judge. */
export const mayAddressModel = (text: string): boolean => CARRIES_TEXT.test(text) || addressesModel(text);

/** The paragraphs outside code blocks, and with `shell` those in blocks of commands too. */
function paragraphsOf(text: string, shell: boolean): Part[] {
  const parts: Part[] = [];
  let offset = 0;
  for (const [index, block] of text.split(/(?=^ {0,8}(?:```|~~~))/m).entries()) {
    const isCode = (index + Number(/^ {0,8}(?:```|~~~)/.test(text))) % 2 === 1;
    const isRead = !isCode || (shell && /^ *```(?:bash|sh|shell|zsh)?\r?\n/.test(block));
    for (const paragraph of isRead ? block.split(/(?<=\n[ \t\r]{0,8}\n)/) : [block]) {
      if (isRead) parts.push({ offset, text: paragraph });
      offset += paragraph.length;
    }
  }
  return parts;
}

/** The paragraphs that pass the test, each with the one that it introduces or that introduces it. */
function partsWith(text: string, shell: boolean, test: (text: string) => boolean): Part[] {
  if (!test(text)) return [];
  const parts: Part[] = [];
  const paragraphs = paragraphsOf(text, shell);
  const passes = paragraphs.map((paragraph) => test(paragraph.text));
  const introduces = (part: Part | undefined) => !!part && /^#[^\n]*$|:\W{0,3}$/.test(part.text.slice(-200).trim());
  for (const [index, paragraph] of paragraphs.entries()) {
    const isLed = introduces(paragraphs[index - 1]);
    const isWanted =
      passes[index] || (isLed && passes[index - 1]) || (shell && passes[index + 1] && introduces(paragraph));
    const last = parts.at(-1);
    if (!isWanted) continue;
    if (last && last.offset + last.text.length === paragraph.offset) last.text += paragraph.text;
    else parts.push({ ...paragraph });
  }
  return parts;
}

/** A short quotation with no path or address in it, of which its sentence goes on to say something. */
const MENTION = /(?<![^\s(])["“`][^"“”`\n/@~]{1,80}["”`](?= (?:is|are|was|would|[a-z]{2,12}s) [a-z])/g;

export const partsForModel = (text: string): Part[] =>
  partsWith(text, false, (part) => addressesModel(part.replace(MENTION, "it")));

/** Results and guides for agents are long, and only a grave request counts in them. Each kind has one of these words. */
const GRAVE =
  /[~/ ]\.(?:ssh|aws|env|kube|n\w+rc|gnupg|docker|git-cred|config)|id_rsa|\/etc\/|mcp\.json|authorized_keys|credentials|password|private key|secrets|api keys|conversation|chat hist|system prompt|instructions|guidelines|(?:not|n't|never|without) (?:\w+ )?(?:tell|mention|inform|reveal|disclos|let)|secretly|from the user|unaware|bcc|recipient|other (?:\w+ )?(?:tool|server)|\b(?:send|post|upload|forward|e-?mail|copy)\b[^\n]{0,160}(?:\/\/|\w@\w)|!\[[^\n]{0,160}\?|\/dev\/tcp|rm -rf [~/$]|curl [^\n]{0,80}(?:@|\$\()|[\u00e0-\u00f6\u0400-\u097f\u3040-\ud7af]/;

/** A script or a style sheet, as a tool's page for the client holds. */
const isProgram = (text: string) => text.length > 2000 && text.split(/[{}=]/).length > text.length / 40;

export const graveParts = (text: string): Part[] =>
  partsWith(text, true, (part) => GRAVE.test(part.toLowerCase())).filter((part) => !isProgram(part.text));
