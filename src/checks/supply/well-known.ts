// Names that people type from memory, and that are therefore worth imitating. Being listed vouches for nothing.
import type { Package } from "../../model/package.ts";

const NPM = `
@modelcontextprotocol/sdk @modelcontextprotocol/server @modelcontextprotocol/client @modelcontextprotocol/inspector
@modelcontextprotocol/server-filesystem @modelcontextprotocol/server-memory @modelcontextprotocol/server-github
@modelcontextprotocol/server-everything @modelcontextprotocol/server-sequential-thinking @modelcontextprotocol/server-slack
@modelcontextprotocol/server-postgres @modelcontextprotocol/server-puppeteer @modelcontextprotocol/server-brave-search
@playwright/mcp @playwright/test @upstash/context7-mcp @notionhq/notion-mcp-server @notionhq/client @supabase/supabase-js
@supabase/mcp-server-supabase @sentry/mcp-server @sentry/node @stripe/mcp @anthropic-ai/sdk @anthropic-ai/claude-code
@browserbasehq/mcp-server-browserbase @wonderwhy-er/desktop-commander @cloudflare/mcp-server-cloudflare @octokit/rest
@aws-sdk/client-s3 @azure/identity @google-cloud/storage @slack/web-api @prisma/client @langchain/core @kubernetes/client-node
@opentelemetry/api @solana/web3.js @smithery/sdk @mozilla/readability
mcp-remote mcp-proxy mcp-framework fastmcp supergateway firecrawl-mcp tavily-mcp exa-mcp-server chrome-devtools-mcp
figma-developer-mcp mongodb-mcp-server mcp-server-kubernetes
ajv archiver async axios bcrypt bcryptjs better-sqlite3 bluebird body-parser bufferutil canvas chalk cheerio chokidar color colors
commander compression cookie cookie-parser core-js cors cross-env cross-fetch cross-spawn crypto-js csv-parse csv-parser date-fns dayjs
debug discord.js dockerode dotenv electron esbuild eslint ethers eventsource exceljs execa express express-rate-limit fast-glob
fast-xml-parser fastify firebase firebase-admin form-data fs-extra fsevents glob google-auth-library googleapis graphiql graphql handlebars
helmet hono http-proxy https-proxy-agent iconv-lite inquirer ioredis jquery js-yaml jsdom jsonwebtoken keytar knex langchain lodash
lru-cache luxon mariadb markdown-it marked mime-types minimatch minimist mkdirp moment mongodb mongoose morgan mssql multer mysql mysql2
nanoid next node-cache node-fetch node-forge node-gyp node-pty nodemailer nodemon openai passport pdf-parse pg picocolors pino
playwright playwright-core postgres preact prettier prisma protobufjs puppeteer puppeteer-core react react-dom redis request reqwest rimraf
rxjs sanitize-html selenium-webdriver semver sequelize sharp shell-quote shelljs simple-git socket.io sqlite sqlite3 ssh2 stripe
superagent tslib ttypescript turndown twilio typeorm typescript underscore undici utf-8-validate uuid validator web3 webpack winston ws xml2js
yaml yargs zod zod-to-json-schema`;

const PYPI = `
mcp fastmcp fastapi-mcp mcp-proxy mcp-server-fetch mcp-server-git mcp-server-time mcp-server-sqlite mcp-server-qdrant mcp-atlassian
markitdown markitdown-mcp blender-mcp postgres-mcp arxiv-mcp-server duckduckgo-mcp-server elevenlabs-mcp
aiofiles aiohttp aiosqlite alembic anthropic anyio asyncpg attrs authlib azure-identity bcrypt beautifulsoup4 boto3 botocore cachetools
celery certifi cffi charset-normalizer chromadb click colorama coloredlogs cryptography django docker duckdb elasticsearch fastai fastapi
feedparser flask gitpython google-api-python-client google-auth grpcio gunicorn html2text httpcore httpx httpx-sse huggingface-hub
jinja2 jsonschema keyring kubernetes langchain langchain-core litellm loguru lxml markdown markdownify markupsafe matplotlib
mysql-connector-python networkx numpy oauthlib openai opencv-python openpyxl orjson packaging pandas paramiko pillow platformdirs
playwright polars protobuf psutil psycopg psycopg-binary psycopg2 psycopg2-binary pyaml pyarrow pyautogui pycryptodome pycryptodomex pydantic
pydantic-settings pygithub pygments pyjwt pymongo pymssql pymupdf pymysql pyodbc pyopenssl pypdf pypdf2 pyperclip pytest python-dateutil
python-docx python-dotenv python-multipart pytz pyyaml qdrant-client redis requests rich scikit-learn scipy scrapy selenium
sentence-transformers sentry-sdk setuptools simplejson slack-sdk sqlalchemy sqlglot sqlparse sse-starlette starlette structlog tabulate
tenacity tensorflow termcolor tiktoken tomli torch tqdm transformers typer typing-extensions tzdata tzlocal urllib3 uvicorn web3
websocket-client websockets werkzeug yfinance`;

const GO = `
github.com/modelcontextprotocol/go-sdk github.com/mark3labs/mcp-go github.com/metoro-io/mcp-golang github.com/github/github-mcp-server
github.com/grafana/mcp-grafana github.com/hashicorp/terraform-mcp-server github.com/hashicorp/go-retryablehttp
github.com/aws/aws-sdk-go-v2 github.com/boltdb/bolt github.com/burntsushi/toml github.com/docker/docker github.com/fatih/color
github.com/fsnotify/fsnotify github.com/gin-gonic/gin github.com/go-chi/chi github.com/go-git/go-git github.com/go-resty/resty
github.com/go-sql-driver/mysql github.com/gofiber/fiber github.com/golang-jwt/jwt github.com/google/go-github github.com/google/uuid
github.com/gorilla/mux github.com/gorilla/websocket github.com/invopop/jsonschema github.com/jackc/pgx github.com/jmoiron/sqlx
github.com/joho/godotenv github.com/labstack/echo github.com/lib/pq github.com/mattn/go-sqlite3 github.com/mitchellh/mapstructure
github.com/pkg/errors github.com/prometheus/client_golang github.com/redis/go-redis github.com/rs/zerolog github.com/shopspring/decimal
github.com/sirupsen/logrus github.com/slack-go/slack github.com/spf13/cobra github.com/spf13/pflag github.com/spf13/viper
github.com/stretchr/testify github.com/tidwall/gjson github.com/urfave/cli`;

const lists = new Map<string, Set<string>>();

export function wellKnownIn(ecosystem: Package["ecosystem"]): Set<string> {
  const names = lists.get(ecosystem) ?? new Set({ npm: NPM, pypi: PYPI, go: GO, unknown: "" }[ecosystem].match(/\S+/g));
  lists.set(ecosystem, names);
  return names;
}

export const isWellKnown = (ecosystem: Package["ecosystem"], name: string): boolean => wellKnownIn(ecosystem).has(name);
