// The other modules that servers use most.
import { arg, find, type Member, option } from "../define.ts";
import {
  exits,
  file,
  harmless,
  inert,
  library,
  mixes,
  native,
  passes,
  passesRequests,
  pure,
  scrambles,
  zeroed,
} from "./shapes.ts";

const context: Member = { native: "passes-context" };

const settings = [
  native("~spf13/cobra ~charmbracelet/fang", "cobra", zeroed),
  native("~urfave/cli/*", "urfave", zeroed),
  native("~spf13/viper", "viper"),
  native(
    `~caarlos0/env/* ~kelseyhightower/envconfig ~sethvargo/go-envconfig ~ilyakaznacheev/cleanenv ~alecthomas/kong
    ~jessevdk/go-flags ~alexflint/go-arg ~creasty/defaults`,
    "tagged-settings",
    zeroed,
  ),
  harmless(
    "~joho/godotenv/* ~subosito/gotenv ~adrg/xdg go.uber.org/automaxprocs/* ~fsnotify/fsnotify golang.org/x/term ~mattn/go-isatty",
    { Write: file("write", arg(1)) },
  ),
];

const observers = [
  harmless(
    `go.uber.org/zap/* ~sirupsen/logrus ~rs/zerolog/* k8s.io/klog/* ~go-logr/* ~charmbracelet/log ~hashicorp/go-hclog
    ~golang/glog ~lmittmann/tint ~go-kit/log/* gopkg.in/natefinch/* ~natefinch/lumberjack`,
    { "**.Fatal|Fatalf|Fatalln|Fatalw|Exit|Exitf": exits, "**.NewContext|WithContext": context },
  ),
  harmless(
    "go.opentelemetry.io/* ~prometheus/client_golang/* ~getsentry/sentry-go/* ~posthog/posthog-go golang.org/x/time/rate",
    {
      ...passesRequests,
      "**.Start|Extract|ContextWith*": context,
      "NewTransport|Limit": passes,
    },
  ),
];

const web = [
  native("~gin-gonic/gin ~labstack/echo/* ~go-chi/chi/* ~gorilla/mux", "routers", zeroed),
  harmless(
    `~rs/cors ~go-chi/cors ~gin-contrib/* ~gorilla/handlers ~go-chi/httprate ~felixge/httpsnoop ~go-chi/chi/middleware
    ~go-chi/chi/v5/middleware`,
    { ...passesRequests, BasicAuth: { native: "checks-credential" } },
  ),
  native("~go-resty/resty/* resty.dev/* ~imroc/req/*", "chained-requests"),
  native("~hashicorp/go-retryablehttp ~hashicorp/go-cleanhttp", "requests"),
  pure("golang.org/x/oauth2/*", {
    "**.NewClient|Client": { module: "github.com/hashicorp/go-retryablehttp", is: "NewClient" },
  }),
  pure("~golang-jwt/jwt/* ~coreos/go-oidc/* ~lestrrat-go/jwx/* ~go-jose/go-jose/* ~MicahParks/keyfunc/*", {
    "**.Parse|ParseWithClaims|ParseString|Verify": { verifies: find("text"), mixes: true, callbacks: "never" },
    NewProvider: { effect: "http", text: arg(1), chains: true },
  }),
  library("~gorilla/websocket ~coder/websocket/* nhooyr.io/websocket/*", {
    "**": { native: "computes", ...mixes },
    "**.Write|WriteJSON|WriteMessage": { effect: "service" },
    "**.Dial|DialContext": { effect: "http", text: find("text"), chains: true },
  }),
  library("~chromedp/*", {
    "**": mixes,
    Navigate: { effect: "navigate", text: arg(0) },
    "Evaluate|EvaluateAsDevTools": { effect: "page-code", text: arg(0) },
    "Click|SendKeys|SetValue|Submit": { effect: "page-action" },
  }),
  library("~go-rod/* ~playwright-community/playwright-go", {
    "**": mixes,
    "**.Navigate|MustNavigate|MustPage|Goto": { effect: "navigate", text: arg(0), chains: true },
    "**.Eval|MustEval|Evaluate": { effect: "page-code", text: arg(0), chains: true },
    "**.Click|MustClick|Input|MustInput|Fill|Press": { effect: "page-action", chains: true },
  }),
  pure("~gocolly/colly/*", { "**.Visit|Head|Post|PostRaw": { effect: "http", text: arg(0) } }),
  pure("~PuerkitoBio/goquery", { NewDocument: { effect: "http", text: arg(0), chains: true } }),
  pure("~mmcdole/gofeed ~go-shiori/go-readability", {
    "**.ParseURL|FromURL": { effect: "http", text: arg(0), chains: true },
  }),
];

const data = [
  native(
    `gopkg.in/yaml.v2 gopkg.in/yaml.v3 go.yaml.in/yaml/* sigs.k8s.io/yaml ~goccy/go-yaml ~ghodss/yaml ~BurntSushi/toml
    ~pelletier/go-toml/* ~json-iterator/go ~goccy/go-json ~bytedance/sonic ~mitchellh/mapstructure ~go-viper/mapstructure/*`,
    "encoding",
    { DecodeFile: file("read") },
  ),
  native("~samber/lo k8s.io/utils/ptr k8s.io/utils/pointer ~aws/aws-sdk-go-v2/aws", "slices"),
  native("~spf13/cast", "casts"),
  native(
    "~avast/retry-go/* ~cenkalti/backoff/* k8s.io/client-go/util/retry k8s.io/apimachinery/pkg/util/wait",
    "calls-now",
  ),
  library("~oklog/ulid/* ~rs/xid ~dustin/go-humanize", { "**": scrambles }),
  library("~google/uuid ~gofrs/uuid/*", { "**": { native: "uuids", ...scrambles } }),
  library("~Masterminds/semver/*", { "**": { native: "versions", ...scrambles } }),
  native("golang.org/x/mod/semver", "versions"),
  native("k8s.io/apimachinery/pkg/util/validation", "kubernetes-names"),
  pure("~pkg/browser", { OpenURL: { effect: "navigate", text: arg(0) }, OpenFile: file("read") }),
  pure("~alessio/shellescape al.essio.dev/pkg/shellescape ~kballard/go-shellquote", {
    Quote: { carries: arg(0), step: { kind: "shell-quote" } },
    "QuoteCommand|Join": { mixes: true, step: { kind: "shell-quote" } },
    Split: { module: "strings", is: "Fields" },
  }),
  pure("~blevesearch/bleve/*", {
    Open: file("read", arg(0), { chains: true }),
    New: file("write", arg(0), { chains: true }),
  }),
  // Clients that are generated from OpenAPI escape each value of a path or a query with these.
  pure("~oapi-codegen/runtime/* ~deepmap/oapi-codegen/pkg/runtime", {
    StyleParamWithOptions: { carries: arg(3), step: { kind: "url-encode" } },
    StyleParamWithLocation: { carries: arg(4), step: { kind: "url-encode" } },
  }),
  pure("~mitchellh/go-homedir", { Expand: passes }),
  pure("~bmatcuk/doublestar/*", { FilepathGlob: file("read"), "Glob|GlobWalk": file("read", arg(1)) }),
  pure("~google/shlex ~mattn/go-shellwords", { "Split|Parse": { module: "strings", is: "Fields" } }),
  pure("~cyphar/filepath-securejoin", { SecureJoin: { native: "secure-join" } }),
  pure("~go-playground/validator/*", { "**.Struct|StructCtx|Var": { verifies: arg(-1) } }),
  // What is put into a workbook does not become its `Path`.
  library("~xuri/excelize/*", {
    "**": mixes,
    OpenFile: file("read", arg(0), { chains: true }),
    "**.SaveAs": file("write"),
    "**.AddPicture": file("read", arg(2)),
  }),
  pure("~gabriel-vasile/mimetype ~djherbis/times ~ledongthuc/pdf ~disintegration/imaging", {
    "DetectFile|Stat|Open": file("read", arg(0), { chains: true }),
    Save: file("write", arg(1)),
  }),
  pure(
    `~JohannesKaufmann/* ~yuin/goldmark/* ~microcosm-cc/bluemonday ~tidwall/* ~gocarina/gocsv
    ~olekukonko/tablewriter ~jedib0t/go-pretty/* ~fatih/color ~charmbracelet/lipgloss ~gobwas/glob ~sergi/go-diff/*
    ~pmezard/go-difflib/* ~google/go-cmp/* ~itchyny/gojq ~yosida95/uritemplate/* ~patrickmn/go-cache ~hashicorp/golang-lru/*
    ~google/go-querystring/* ~sahilm/fuzzy ~lithammer/fuzzysearch/* google.golang.org/protobuf/* golang.org/x/mod/*
    mvdan.cc/sh/v3/syntax ~Masterminds/squirrel ~iancoleman/strcase ~shopspring/decimal ~shirou/gopsutil/* ~Oudwins/zog/*
    ~alpkeskin/gotoon ~toon-format/toon-go ~prometheus/prometheus/promql/parser ~prometheus/prometheus/model/*
    ~VictoriaMetrics/metricsql ~go-openapi/strfmt ~PaesslerAG/jsonpath ~PaesslerAG/gval ~jmespath/go-jmespath ~buger/jsonparser
    ~russross/blackfriday/* ~gomarkdown/markdown/* ~k3a/html2text ~jaytaylor/html2text ~mattn/go-runewidth ~rivo/uniseg
    ~agnivade/levenshtein ~gosimple/slug ~araddon/dateparse ~hashicorp/go-version ~blang/semver/* ~evanphx/json-patch/*
    ~aymanbagabas/go-udiff ~hexops/gotextdiff/* ~cespare/xxhash/* ~stoewer/go-strcase ~acarl005/stripansi
    golang.org/x/image/* ~googleapis/gax-go/*`,
  ),
];

const code = [
  pure("~dop251/goja ~robertkrimen/otto ~yuin/gopher-lua ~traefik/yaegi/*", {
    "**.RunString|Run|DoString|Eval": { effect: "code", text: arg(0) },
  }),
  library("golang.org/x/crypto/ssh", {
    "**": mixes,
    Dial: { effect: "service", chains: true },
    "**.Run|Start|Output|CombinedOutput": { effect: "shell", text: arg(0), traits: { remote: true } },
  }),
  library("~go-git/go-git/*", {
    "**": mixes,
    "PlainOpen|PlainOpenWithOptions": file("read", arg(0), { chains: true }),
    PlainInit: file("write", arg(0), { chains: true }),
    "PlainClone|PlainCloneContext": file("write", find("text"), {
      chains: true,
      also: [{ effect: "http", text: option("URL") }],
    }),
    "Clone|CloneContext": { effect: "http", text: option("URL"), chains: true },
    "**.Push|PushContext|Commit|Checkout|Reset|Pull|CreateTag": { effect: "service", action: "write", chains: true },
  }),
];

const services = native(
  `k8s.io/* sigs.k8s.io/* ~openshift/* istio.io/* kubevirt.io/* ~argoproj/* ~tektoncd/* ~docker/* ~moby/* ~containerd/*
  ~google/go-github/* ~shurcooL/githubv4 ~shurcooL/graphql gitlab.com/gitlab-org/api/* ~xanzy/go-gitlab code.gitea.io/sdk/*
  ~slack-go/slack/* ~bwmarrin/discordgo ~go-telegram-bot-api/* ~gotd/td/* go.mau.fi/* ~andygrunwald/go-jira/* ~ctreminiom/go-atlassian/*
  ~aws/* ~Azure/* cloud.google.com/* google.golang.org/* ~digitalocean/godo ~cloudflare/* ~hetznercloud/*
  ~hashicorp/vault/* ~hashicorp/consul/* ~hashicorp/nomad/* ~hashicorp/go-tfe ~grafana/* ~prometheus/common/* ~DataDog/* ~PagerDuty/*
  ~redis/* ~go-redis/* go.mongodb.org/* ~elastic/* ~opensearch-project/* ~qdrant/* ~neo4j/* go.etcd.io/* ~nats-io/* ~segmentio/kafka-go
  ~IBM/sarama ~twmb/franz-go/* ~openai/* ~sashabaranov/go-openai ~anthropics/* ~ollama/* ~stripe/* ~buildkite/* ~jomei/notionapi ~razorpay/* ~twilio/* ~sendgrid/* ~linode/* ~vultr/* ~scaleway/* ~aliyun/* ~alibabacloud-go/* ~tencentcloud/* ~larksuite/* ~microsoftgraph/* ~influxdata/* ~milvus-io/* ~weaviate/* ~pinecone-io/* ~meilisearch/* ~temporalio/* go.temporal.io/* ~hashicorp/terraform-json ~bndr/gojenkins ~mattermost/* ~Khan/genqlient/* ~hasura/go-graphql-client ~machinebox/graphql connectrpc.com/*`,
  "service",
  { "**.BuildConfigFromFlags|LoadFromFile": inert },
);

const charts = native("helm.sh/*", "service", { "**.LocateChart": { effect: "http", text: arg(0) } });
const objectStores = native("~minio/minio-go/*", "service", {
  "**.FGetObject": file("write", arg(3), { also: [{ effect: "service", action: "read", text: arg(2) }] }),
  "**.FPutObject": file("read", arg(3), { also: [{ effect: "service", action: "write", text: arg(2) }] }),
});

export default [...settings, ...observers, ...web, ...data, ...code, charts, objectStores, services];
