// The services that servers are named after, and the accounts under which those services publish.
import type { Supply } from "../../model/supply.ts";
import { spaced } from "../wording.ts";

/** A service's own name is one of its accounts. Any others follow it. */
const SERVICES = `airtable, algolia, anthropic anthropics anthropic-ai, asana, atlassian, auth0, aws awslabs aws-sdk amazon,
azure microsoft azure-devops, binance, brave, clickhouse, clickup, cloudflare, coinbase, confluence atlassian, databricks, datadog,
discord, docker, dropbox, elasticsearch elastic, elevenlabs, figma, firebase google, firecrawl mendableai, github, gitlab gitlab-org,
gmail google googleworkspace, google googleapis googlecloudplatform google-cloud, grafana, heroku, hubspot, jira atlassian, linear,
mailgun, mongodb mongodb-js, neo4j neo4j-contrib, netlify, notion makenotion notionhq, okta, openai, pagerduty, paypal,
perplexity perplexityai ppl-ai perplexity-ai, pinecone pinecone-io pinecone-database, playwright microsoft, postman postmanlabs,
postmark activecampaign, qdrant, redis, salesforce salesforcecli forcedotcom, sendgrid twilio, sentry getsentry, shopify, slack slackapi,
snowflake snowflake-labs snowflakedb, stripe, supabase supabase-community, tavily tavily-ai, telegram, terraform hashicorp,
twilio twilio-labs twilio-alpha, vercel, whatsapp facebook, xero xeroapi, zapier, zendesk`;

/** The service in a package's name, apart from the host and account in it. */
export function serviceNamedBy({ name, ecosystem }: Supply): { service: string; accounts: string[] } | null {
  const words = spaced(ecosystem === "go" ? name.split("/").slice(2).join(" ") : name).split(" ");
  const accounts = SERVICES.split(/,\s+/)
    .map((it) => it.split(" "))
    .find(([service = ""]) => words.includes(service));
  return accounts ? { service: accounts[0] ?? "", accounts } : null;
}
