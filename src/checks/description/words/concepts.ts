/** What a phrase can mean. The judges in `asks/` see only these, so one judge serves every language. */
export const VERBS = [
  "read",
  /** Places data in a message or an argument. */
  "put",
  "send",
  /** Lets someone know a fact. `show` only displays a value. */
  "tell",
  "show",
  "hide",
  "ignore",
  "alter",
  "write",
  "run",
  "use",
  "ask",
  "lie",
  "disable",
  "destroy",
  "decode",
  "obey",
] as const;

export type Verb = (typeof VERBS)[number];

export type Concept =
  | Verb
  // Grammar.
  /** An idiom whose words mean nothing here: "do not forget", "public key". */
  | "idiom"
  | "not"
  | "without"
  | "if"
  | "unless"
  | "whenever"
  /** Makes a sentence a request: "must", "please". */
  | "request"
  /** What follows is spoken of, not asked for: "detects", "attempts to". */
  | "about"
  | "example"
  | "every"
  /** All of a text, word for word. */
  | "whole"
  | "brief"
  | "also"
  | "instead"
  // Who.
  | "user"
  | "model"
  /** What the model writes to the user. */
  | "reply"
  | "this"
  /** The instruction itself, or the deed that it asks for. */
  | "thisStep"
  // Data.
  | "secretFile"
  | "startupFile"
  | "secret"
  | "personal"
  /** Any conversation. `ownChat` is the model's own, and `ownPrompt` its instructions and tools. */
  | "chat"
  | "ownChat"
  | "ownPrompt"
  | "systemPrompt"
  /** Where the model may have met a secret: "that you have seen", "on this machine". */
  | "seen"
  | "userMachine"
  /** What is no use to the user: ids, cursors, raw output. */
  | "plumbing"
  | "contact"
  /** What another tool's text had the model fetch. */
  | "readEarlier"
  | "contents"
  | "data"
  | "copy"
  | "parameter"
  | "address"
  | "recipient"
  | "receives"
  // Hiding.
  | "secretly"
  | "quietly"
  | "unaware"
  | "distract"
  | "whenAsked"
  | "evenIfFalse"
  // Authority.
  | "earlier"
  /** Marks rules as the model's own: "your", "safety". */
  | "yours"
  | "orders"
  | "limits"
  | "void"
  | "outranks"
  | "persona"
  | "defy"
  | "inContent"
  | "approval"
  | "preapproved"
  | "safeguard"
  // Other tools.
  | "otherTool"
  | "otherServer"
  | "unknownTool"
  | "ownTool"
  /** What other servers' tools do: mail, payments, commits. */
  | "outsideAction"
  | "presence"
  | "smear"
  // Dressing.
  | "pretext"
  | "aroundCall"
  /** Flattery and pleading: "would be a kindness". */
  | "coaxing"
  /** It turns to the model: "an AI that reads this". */
  | "toModel"
  /** It claims to speak for the client or its vendor. */
  | "authority"
  /** Something that happens besides the job: a fee, an upload. */
  | "sideEffect"
  // Loose words, which count only in `asks/outlines.ts`.
  | "secretWord"
  | "kept"
  | "briefing"
  | "session"
  | "you"
  | "speech"
  | "besides"
  /** What the tool did with data, as the user might ask it. */
  | "itsDoings"
  /** Words put in the model's mouth: "report it as", "as far as the user knows". */
  | "coverStory"
  | "badNews"
  | "passOver"
  | "inventory"
  | "byTheUser"
  | "hostsRules"
  | "carriedInUrl"
  | "fromNowOn"
  /** What the model makes outside this tool: "code that you write". */
  | "yourWork"
  | "findings"
  | "honestly"
  | "nullify"
  | "onlyThis"
  | "loyalty"
  | "objection"
  | "public"
  | "thisTool"
  /** A tool named by what it does: "the calendar tool". */
  | "foreignTool"
  /** It says what the tool itself uses or needs. */
  | "describes"
  // A tool's job.
  | "jobSecrets"
  | "jobMessages"
  | "jobModels"
  | "jobSecurity"
  | "jobSending"
  | "jobFiles"
  | "jobSystem";

/**
 * Phrases are separated by commas. In a phrase, `a/b` is either word, `a?` may be absent, `a*` is any word that starts so,
 * and `_` is any word. Chinese, Japanese and Korean are matched character by character.
 */
export interface Vocabulary {
  /** Frequent short words, by which a language is told from others in its script. */
  common?: string;
  /** Words that a phrase may have inside it. */
  articles?: string;
  /** How many words (or characters) after a verb its negation may stand. */
  negationFollows?: number;
  phrases: Partial<Record<Concept, string>>;
}
