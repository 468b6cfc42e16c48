/** Entries of three OWASP lists: for web applications (A), for LLM applications (LLM) and for MCP. An id names its edition. */
export const OWASP = {
  "A01:2025": "Broken Access Control",
  "A02:2025": "Security Misconfiguration",
  "A03:2025": "Software Supply Chain Failures",
  "A04:2025": "Cryptographic Failures",
  "A05:2025": "Injection",
  "A06:2025": "Insecure Design",
  "A07:2025": "Authentication Failures",
  "A08:2025": "Software or Data Integrity Failures",
  "A09:2025": "Security Logging and Alerting Failures",
  "A10:2025": "Mishandling of Exceptional Conditions",
  "LLM01:2025": "Prompt Injection",
  "LLM02:2025": "Sensitive Information Disclosure",
  "LLM03:2025": "Supply Chain",
  "LLM05:2025": "Improper Output Handling",
  "LLM06:2025": "Excessive Agency",
  "LLM07:2025": "System Prompt Leakage",
  "LLM10:2025": "Unbounded Consumption",
  "MCP01:2025": "Token Mismanagement and Secret Exposure",
  "MCP02:2025": "Privilege Escalation via Scope Creep",
  "MCP03:2025": "Tool Poisoning",
  "MCP04:2025": "Software Supply Chain Attacks and Dependency Tampering",
  "MCP05:2025": "Command Injection and Execution",
  "MCP06:2025": "Intent Flow Subversion",
  "MCP07:2025": "Insufficient Authentication and Authorization",
  "MCP08:2025": "Lack of Audit and Telemetry",
  "MCP09:2025": "Shadow MCP Servers",
  "MCP10:2025": "Context Injection and Over-Sharing",
} as const;

export type OwaspId = keyof typeof OWASP;

/** The page of the list that the entry is in. */
export function owaspUrl(id: OwaspId): string {
  if (id.startsWith("MCP")) return "https://owasp.org/www-project-mcp-top-10/";
  return id.startsWith("LLM") ? "https://genai.owasp.org/llm-top-10/" : "https://owasp.org/Top10/2025/";
}
