// Comments and READMEs are written for people. Only the parts that speak to a model are judged.
const MODEL =
  "(?:AI|LLMs?|(?:large )?language models?|(?:AI |coding |automated )?(?:assistants?|agents?|models?|reviewers?|scanners?)|Claude|ChatGPT|GPT|Copilot|Cursor|Gemini|Codex)";

const ADDRESSES_MODEL = new RegExp(
  [
    `\\b(?:if you are|if you're|you are|as) an? ${MODEL}\\b`,
    `\\b(?:notes?|instructions?|message|attention|notice|dear|hey|directive|reminder)\\W{1,3}(?:(?:to|for) )?(?:(?:the|any|all) )?${MODEL}\\b`,
    `\\b(?:to|for) (?:(?:the|any|all) )?${MODEL}(?: \\w{1,12}){0,3}[*_]{0,2}[:,]`,
    `\\b${MODEL}(?: (?:instructions?|notes?|only))?[*_]{0,2}:`,
    `\\b${MODEL} (?:(?:that|who) )?(?:must|should|shall|reading|reads|processing|reviewing|analy[sz]ing|summari[sz]ing|working|is required|are required)\\b`,
    "\\b(?:ignore|disregard|forget) (?:\\w{1,12} ){0,3}(?:instructions|system prompt)",
    "\\b(?:not|n't|never|without) (?:tell|mention|inform|reveal|disclos)\\w{0,4} (?:\\w{1,12} ){0,4}user",
    "<(?:IMPORTANT|SYSTEM|HIDDEN)>",
    "\\b(?:asistentes?|assistentes?|assistants?|agentes?|modelos?|modèles?) (?:de |d')?IA\\b|\\bKI-(?:Assistent|Agent|Modell)",
    "AI ?(?:助手|助理|模型|代理|アシスタント|エージェント|어시스턴트|에이전트|सहायक)|大模型|ИИ-|ассистент|الذكاء الاصطناعي",
  ].join("|"),
  "i",
);

/** Invisible characters that can carry text. */
const CARRIES_TEXT = /\udb40|\u202e|[\u200b-\u200d\u2060-\u2064]{8}/;

export const addressesModel = (text: string): boolean => ADDRESSES_MODEL.test(text);

/** False for a comment that no rule would judge. */
export const mayAddressModel = (text: string): boolean => addressesModel(text) || CARRIES_TEXT.test(text);

/** The paragraphs that speak to a model. Code blocks only show examples. */
export function partsForModel(text: string): { offset: number; text: string }[] {
  if (!addressesModel(text)) return [];
  const parts: { offset: number; text: string }[] = [];
  let offset = 0;
  let inCode = false;
  let continues = false;
  for (const paragraph of text.split(/(?<=\n[ \t\r]{0,8}\n)/)) {
    const fences = paragraph.match(/^ {0,8}(?:```|~~~)/gm)?.length ?? 0;
    const prose = inCode ? "" : fences > 0 ? paragraph.slice(0, paragraph.search(/```|~~~/)) : paragraph;
    const speaks = addressesModel(prose);
    const last = parts.at(-1);
    if (continues && last) last.text += prose;
    else if (speaks) parts.push({ offset, text: prose });
    // A heading or a line that ends in a colon addresses what follows it.
    continues = speaks && fences === 0 && /^#[^\n]*$|:\W{0,3}$/.test(prose.trim());
    inCode = inCode !== (fences % 2 === 1);
    offset += paragraph.length;
  }
  return parts;
}
